"""What the pages share: the server's guards, the templates' writer and the radargram viewer."""
