"""From a radar line to what is wrong with the lining."""
