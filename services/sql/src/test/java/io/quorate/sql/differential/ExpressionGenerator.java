package io.quorate.sql.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Random expressions of a wanted kind, over the tables in sight. Some are wrong, or outside the dialect. */
final class ExpressionGenerator {
    final List<String> aliases = new ArrayList<>();

    private final Random random;
    private final StatementGenerator statements;

    ExpressionGenerator(Random random, StatementGenerator statements) {
        this.random = random;
        this.statements = statements;
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    String pick(String... choices) {
        return pick(List.of(choices));
    }

    GeneratedValues kind() {
        return random.nextBoolean()
                ? pick(List.of(GeneratedValues.INT, GeneratedValues.DECIMAL, GeneratedValues.TEXT))
                : pick(List.of(GeneratedValues.values()));
    }

    String literal(GeneratedValues kind) {
        return random.nextInt(8) == 0 ? "NULL" : pick(kind.literals);
    }

    String column(GeneratedValues kind) {
        return aliases.isEmpty() ? literal(kind) : pick(aliases) + "." + pick(kind.columns);
    }

    String of(GeneratedValues kind, int depth) {
        if (depth <= 0 || random.nextInt(4) == 0) {
            return random.nextInt(3) == 0 ? literal(kind) : column(kind);
        }
        String form = random.nextInt(4) == 0
                ? pick(
                        "COALESCE($, $)",
                        "NULLIF($, $)",
                        "CASE WHEN $B THEN $ ELSE $ END",
                        "CASE $X WHEN $X THEN $ END",
                        "GREATEST($, $)",
                        "LEAST($, $, $)",
                        "$Q")
                : switch (kind) {
                    case INT ->
                        pick(
                                "($ + $)",
                                "($ - $)",
                                "($ * $)",
                                "($ / $)",
                                "MOD($, $)",
                                "(- $)",
                                "ABS($)",
                                "SIGN($D)",
                                "CAST($D AS BIGINT)",
                                "CHAR_LENGTH($T)",
                                "POSITION($T IN $T)",
                                "EXTRACT(" + pick("YEAR", "QUARTER", "MONTH", "DAY") + " FROM " + pick("$A", "$S")
                                        + ")",
                                "EXTRACT(" + pick("HOUR", "MINUTE", "SECOND") + " FROM " + pick("$M", "$S") + ")");
                    case DECIMAL ->
                        pick(
                                "($ + $)",
                                "($ - $I)",
                                "($ * $)",
                                "($I * $)",
                                "($ / $)",
                                "($I / $)",
                                "($ / $I)",
                                "(- $)",
                                "ABS($)",
                                "ROUND($)",
                                "ROUND($, " + pick("1", "1", "NULL") + ")",
                                "TRUNC($, 1)",
                                "CEIL($)",
                                "FLOOR($)",
                                "CAST($ AS DECIMAL(50, 1))",
                                "$I");
                    case FLOAT -> pick("CAST($D AS DOUBLE)", "CAST($I AS DOUBLE)", "$", "$D");
                    case TEXT ->
                        pick(
                                "($ || $)",
                                "CONCAT($, $I)",
                                "UPPER($)",
                                "LOWER($)",
                                "SUBSTRING($, $I)",
                                "SUBSTRING($ FROM $I FOR $I)",
                                "LEFT($, $I)",
                                "RIGHT($, $I)",
                                "TRIM($)",
                                "RTRIM($)",
                                "TRIM(LEADING 'a' FROM $)",
                                "REPLACE($, " + literal(kind) + ", " + literal(kind) + ")",
                                "CAST(" + pick("$I", "$A", "$B", "$U", "ROUND($D)") + " AS VARCHAR)",
                                "CAST($ AS VARCHAR(1))",
                                "CAST($ AS CHAR(2))");
                    case BOOLEAN -> test();
                    case DATE -> pick("CAST($S AS DATE)", "$");
                    case STAMP -> pick("CAST($A AS TIMESTAMP)", "$", "$A");
                    default -> "$";
                };
        return fill(form, kind, depth - 1);
    }

    private String test() {
        String comparison = pick(" = ", " <> ", " < ", " <= ", " > ", " >= ");
        return "("
                + pick(
                        "$X" + comparison + "$X",
                        "$X" + comparison + "$X",
                        "$X = $X",
                        "$ AND $",
                        "$ OR $",
                        "NOT $",
                        "$X IS NULL",
                        "$ IS NOT TRUE",
                        "$ IS FALSE",
                        "$X IS DISTINCT FROM $X",
                        "$X BETWEEN $X AND $X",
                        "$X " + pick("", "NOT ") + "IN ($X, $X)",
                        "($I, $T)" + comparison + "($I, $T)",
                        "$I" + comparison + "$D",
                        column(GeneratedValues.FLOAT)
                                + pick(comparison + "'0.1'", " IN (0.1000000, 2.5)", " NOT IN ('0.1', $I)"),
                        "$N",
                        "$E",
                        "$T " + pick("LIKE", "NOT LIKE", "ILIKE") + " "
                                + pick(
                                        "'a%'",
                                        "'%b'", "'_'", "'__'", "'a'", "'a '", "''", "'%'", "'%\\%'", "'\\_'", "'!'",
                                        "'a_%b'", "'%😀%'", "'é'"))
                + ")";
    }

    /** A lone $ is of the wanted kind, each $X of one other, and $Q, $N and $E are subqueries. */
    private String fill(String form, GeneratedValues kind, int depth) {
        GeneratedValues other = kind();
        return Pattern.compile("\\$([A-Z]?)")
                .matcher(form)
                .replaceAll(hole -> Matcher.quoteReplacement(
                        switch (hole.group(1)) {
                            case "" -> of(kind, depth);
                            case "X" -> of(other, depth);
                            case "I" -> of(GeneratedValues.INT, depth);
                            case "D" -> of(GeneratedValues.DECIMAL, depth);
                            case "T" -> of(GeneratedValues.TEXT, depth);
                            case "B" -> of(GeneratedValues.BOOLEAN, depth);
                            case "A" -> of(GeneratedValues.DATE, depth);
                            case "S" -> of(GeneratedValues.STAMP, depth);
                            case "M" -> of(GeneratedValues.TIME, depth);
                            case "U" -> of(GeneratedValues.UUID, depth);
                            case "Q" -> "(" + statements.scalar(kind, depth) + ")";
                            case "N" ->
                                of(other, depth) + pick(" IN (", " NOT IN (") + statements.select(List.of(other), depth)
                                        + ")";
                            default ->
                                pick("EXISTS (", "NOT EXISTS (") + statements.select(List.of(other), depth) + ")";
                        }));
    }
}
