package io.quorate.sql.portable.translate.dialect;

import io.quorate.jdbc.text.StableCaseMapping;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Maps letters to upper and lower case by a fixed table. An engine's own UPPER and LOWER follow its locale or its JDK,
 * and so would differ between replicas. Each engine is given functions that follow this table instead.
 */
public final class LetterCaseMapping {
    /** The letters that release 1.0.0 knew, by which its logs are replayed. */
    private static final String FIRST_CAPITALS = "ABCDEFGHIJKLMNOPQRSTUVWXYZÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÐÑÒÓÔÕÖØÙÚÛÜÝÞ"
            + "ĀĂĄĆČĎĐĒĖĘĚĞĢĪĮĶĹĻĽŁŃŅŇŐŒŔŘŚŞŠŢŤŪŮŰŲŸŹŻŽȘȚ"
            + "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩΆΈΉΊΌΎΏАБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯЁЂЄІЇЈЉЊЋЎЏҐ";

    /**
     * Pairs of a first and a last character: Latin, Greek, Cyrillic, Armenian, Latin with further accents, and Latin of full
     * width. Their cases are old enough for every PostgreSQL's ICU to know.
     */
    private static final int[] RANGES = {
        0x0041, 0x0233, 0x0250, 0x0293, 0x0386, 0x03CE, 0x0400, 0x04F9, 0x0531, 0x0586, 0x1E00, 0x1EF9, 0xFF21, 0xFF5A
    };

    /**
     * The comparisons that one character is charged as. It is far below the table's length, since most characters take
     * a fast path through an engine's function.
     */
    private static final int COMPARISONS = 32;

    private static final int MOST_INLINED = 16;

    private static final String COMMON = " ,-.0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

    private static final Table UP = Table.of(StableCaseMapping::upper);
    private static final Table DOWN = Table.of(StableCaseMapping::lower);
    private static final Table LISTED_UP = UP.withCommonFirst();
    private static final Table LISTED_DOWN = DOWN.withCommonFirst();
    private static final Table FIRST_UP = new Table(StableCaseMapping.lower(FIRST_CAPITALS), FIRST_CAPITALS);
    private static final Table FIRST_DOWN = new Table(FIRST_CAPITALS, FIRST_UP.from);

    /** Replaces each character of one text by the one at the same place in another. */
    private static final class Table {
        final String from;
        final String to;

        /** The replacement of each character, or 0 for one that stays as it is. */
        private final char[] replacements;

        Table(String from, String to) {
            this.from = from;
            this.to = to;
            this.replacements = new char[from.chars().max().orElseThrow() + 1];
            for (int i = 0; i < from.length(); i++) {
                replacements[from.charAt(i)] = to.charAt(i);
            }
        }

        /**
         * Builds the table from the letters of {@link #RANGES} that the change maps to exactly one other letter of
         * those ranges.
         */
        static Table of(UnaryOperator<String> change) {
            String known = IntStream.range(0, RANGES.length / 2)
                    .flatMap(range -> IntStream.rangeClosed(RANGES[2 * range], RANGES[2 * range + 1]))
                    .mapToObj(Character::toString)
                    .collect(Collectors.joining());
            StringBuilder from = new StringBuilder();
            StringBuilder to = new StringBuilder();
            for (String letter : known.split("", -1)) {
                String changed = change.apply(letter);
                if (changed.length() == 1 && !changed.equals(letter) && known.contains(changed)) {
                    from.append(letter);
                    to.append(changed);
                }
            }
            return new Table(from.toString(), to.toString());
        }

        /**
         * Lists the common unchanged characters first. TRANSLATE searches the list in order, so it would otherwise
         * search all of it for each of them.
         */
        Table withCommonFirst() {
            String staying = COMMON.chars()
                    .filter(each -> from.indexOf(each) < 0)
                    .mapToObj(Character::toString)
                    .collect(Collectors.joining());
            return new Table(staying + from, staying + to);
        }

        String apply(String text) {
            char[] letters = text.toCharArray();
            for (int i = 0; i < letters.length; i++) {
                if (letters[i] < replacements.length && replacements[letters[i]] != 0) {
                    letters[i] = replacements[letters[i]];
                }
            }
            return new String(letters);
        }

        String sql(String text) {
            return "TRANSLATE(" + text + ", '" + from + "', '" + to + "')";
        }
    }

    private LetterCaseMapping() {}

    /** The name of the function that each engine has for the table. */
    public static String function(boolean up) {
        return up ? "\"$upper\"" : "\"$lower\"";
    }

    /** Applies the table with the SQL function TRANSLATE, which searches it for each character. */
    public static String translation(String text, boolean up) {
        return (up ? LISTED_UP : LISTED_DOWN).sql(text);
    }

    /**
     * Replaces each call of the {@linkplain #function functions} in a statement by its {@linkplain #translation
     * translation}. The table is long, so a statement with many calls is returned unchanged. Replacing only some calls
     * could break an expression that must be repeated exactly in GROUP BY.
     *
     * <p>Searching the SQL as plain text is safe because it holds no text of a user's: values are parameters, and
     * {@link DatabaseNames} have only letters, digits and underscores.
     */
    public static String inlined(String sql) {
        String inlined = sql;
        int calls = 0;
        for (boolean up : new boolean[] {true, false}) {
            String opening = function(up) + "(";
            for (int at = inlined.indexOf(opening); at >= 0; at = inlined.indexOf(opening, at)) {
                if (++calls > MOST_INLINED) {
                    return sql;
                }
                int start = at + opening.length();
                int end = closing(inlined, start);
                inlined = inlined.substring(0, at)
                        + translation(inlined.substring(start, end), up)
                        + inlined.substring(end + 1);
            }
        }
        return inlined;
    }

    /** The position of the parenthesis that closes the one just before {@code start}. */
    private static int closing(String sql, int start) {
        int at = start;
        for (int open = 1; open > 0; at++) {
            open += sql.charAt(at) == '(' ? 1 : sql.charAt(at) == ')' ? -1 : 0;
        }
        return at - 1;
    }

    /** All the letters that one direction of the table changes, followed by their replacements. */
    public static String letters(boolean up) {
        return up ? UP.from + UP.to : DOWN.from + DOWN.to;
    }

    public static String change(String text, boolean up) {
        return (up ? UP : DOWN).apply(text);
    }

    /**
     * The SQL that changes the case of a text. A statement is charged by the length of its SQL, so a request of release
     * 1.0.0 must get exactly the SQL that it had then.
     */
    public static String sql(String text, boolean up, boolean currentRules) {
        return currentRules ? function(up) + "(" + text + ")" : (up ? FIRST_UP : FIRST_DOWN).sql(text);
    }

    /** The comparisons that changing the case of one character is charged as. */
    public static int comparisonsPerChar(boolean currentRules) {
        return currentRules ? COMPARISONS : FIRST_CAPITALS.length();
    }

    public static String map(String text, boolean up, boolean currentRules) {
        return (currentRules ? (up ? UP : DOWN) : (up ? FIRST_UP : FIRST_DOWN)).apply(text);
    }
}
