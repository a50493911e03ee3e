name: count returns expected result
server:
  command: node
  args:
    - notes-server.mjs
assert:
  tool: count
  args:
    to: 1
  expect:
    not_error: true
timeout: 30s
