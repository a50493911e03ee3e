name: a misspelt argument is refused by name
server:
  command: node
  args: [dist/assay.js, --root, "{{fixture}}/project"]
assert:
  tool: execute_tests
  args: { node_id: test_prices.py }
  expect:
    is_error: true
    contains: [node_ids]
    matches_output_schema: true
