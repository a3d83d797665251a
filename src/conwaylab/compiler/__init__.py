"""From a rule to a Boolean circuit, and from the circuit to vector code for this CPU."""
