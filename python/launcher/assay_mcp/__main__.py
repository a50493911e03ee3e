from assay_mcp.launch import main

main()
