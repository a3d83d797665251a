"""From a rule to Boolean circuits, whatever will run them."""
