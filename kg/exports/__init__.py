"""What a workspace holds, in the forms that other programs read. Each format loads its library on first use."""
