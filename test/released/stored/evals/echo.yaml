name: echo returns expected result
server:
  command: node
  args:
    - notes-server.mjs
assert:
  tool: echo
  args:
    text: TODO_TEXT
  expect:
    not_error: true
timeout: 30s
