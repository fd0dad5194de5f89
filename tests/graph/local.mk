## Array expressions.
