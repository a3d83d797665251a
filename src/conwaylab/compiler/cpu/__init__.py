"""From circuits to vector code for this CPU."""
