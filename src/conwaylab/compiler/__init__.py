"""From a rule to a Boolean circuit, and from circuits and Python loops to machine code."""
