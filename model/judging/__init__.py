"""Takes posts through the readers, and spares them what need not be read."""
