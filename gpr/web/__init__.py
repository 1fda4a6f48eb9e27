"""What the pages share: the server and its guards, the templates' writer and the radargram viewer."""
