"""The declarations, as JSON Schema, MCP tools, OpenAPI and reference tables."""
