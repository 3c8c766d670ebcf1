"""A function for each page. It asks for what the page shows, and names its template."""
