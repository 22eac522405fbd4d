package io.quorate.sql.syntax;

/**
 * A statement, with what the parser saw on the way.
 *
 * @param reads whether its outcome or effect can show what tables hold, beyond their constraints
 * @param draws whether it names a sequence
 * @param chars the length of its text
 */
public record Parsed(Statement statement, int parameters, boolean reads, boolean draws, int chars) {}
