from . import virial as virial
