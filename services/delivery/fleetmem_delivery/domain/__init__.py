"""What a subscription lets through, and where and how a webhook is sent. No I/O."""
