"""The formats that draw every cell as a symbol."""
