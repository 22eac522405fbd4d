package io.quorate.sql.syntax;

/**
 * The syntax tree of a query or a change, with facts that the parser collected about it.
 *
 * @param parameters how many parameters it has
 * @param reads whether its outcome or effect can reveal what tables hold, other than by violating a constraint, so
 *     that it needs the right to read
 * @param draws whether it names a sequence
 * @param chars the length of its text
 */
public record ParsedStatement(DataStatement statement, int parameters, boolean reads, boolean draws, int chars) {}
