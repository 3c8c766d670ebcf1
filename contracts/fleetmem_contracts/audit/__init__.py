"""The audit trail's formats and its verifier, which needs no server."""
