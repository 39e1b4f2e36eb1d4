"""The data sets that Tanpri is trained and measured on."""
