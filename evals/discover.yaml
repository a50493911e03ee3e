name: discover_tests lists without running
server:
  command: node
  args: [dist/assay.js, --root, "{{fixture}}/project"]
assert:
  tool: discover_tests
  expect:
    not_error: true
    in_order: [test_prices.py, test_tea, test_coffee]
    structured: { $.total: 2 }
    matches_output_schema: true
