"""Labels: questions that PathKG learns to answer from a few reviewed reports."""
