"""The range engine, for rules that count the cells within a long range."""
