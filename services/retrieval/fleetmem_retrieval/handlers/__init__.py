"""The operations that retrieval performs. Each module defines `handlers(context)`."""
