"""Images of manufactured parts, such as magnets and rotors: a pass or a reject for each, and the report."""
