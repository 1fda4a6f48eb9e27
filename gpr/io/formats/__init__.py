"""One module to a format, each with `sniff` and `read`, and some with `channels` and `write`."""
