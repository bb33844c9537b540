"""How often the defaults claim an effect in data that have none, in the shapes that real data take."""
