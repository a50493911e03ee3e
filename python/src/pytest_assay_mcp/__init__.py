"""Runs YAML assertions against MCP servers as pytest tests."""
