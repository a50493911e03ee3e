name: last_failed reruns only the failure, on the newest protocol
server:
  command: node
  args: [dist/assay.js, --root, "{{fixture}}/project"]
  protocol: 2026-07-28
setup:
  - tool: execute_tests
assert:
  tool: execute_tests
  args: { last_failed: true }
  expect:
    structured: { $.failed: 1, $.total: 1 }
