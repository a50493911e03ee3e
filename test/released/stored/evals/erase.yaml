name: erase returns expected result
server:
  command: node
  args:
    - notes-server.mjs
assert:
  tool: erase
  args: {}
  expect:
    not_error: true
timeout: 30s
skip: true
