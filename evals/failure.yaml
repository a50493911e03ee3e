name: a failure comes with its line and values
server:
  command: node
  args: [dist/assay.js, --root, "{{fixture}}/project"]
assert:
  tool: execute_tests
  expect:
    not_error: true
    contains: ["test_prices.py:9", "PRICES = {'tea': 2}"]
    structured: { $.status: failed, $.passed: 1, "$.failures[0].line": 9 }
    matches_output_schema: true
