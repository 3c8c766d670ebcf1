"""Who is calling, what they may touch and how fast, over MCP and REST. Records each call; keeps no state."""
