"""History, Super and Investigator: any two-state rule over 3×3 cells, with markings."""
