name: locked returns expected result
server:
  command: node
  args:
    - notes-server.mjs
assert:
  tool: locked
  args: {}
  expect:
    not_error: true
timeout: 30s
