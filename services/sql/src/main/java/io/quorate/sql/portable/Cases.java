package io.quorate.sql.portable;

import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Upper and lower case, by a fixed table: an engine's own follows its locale or its JDK. H2 finds this class by name. */
public final class Cases {
    /** Latin with the accents of Western and Central Europe, Greek and Cyrillic. */
    private static final String UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÐÑÒÓÔÕÖØÙÚÛÜÝÞ"
            + "ĀĂĄĆČĎĐĒĖĘĚĞĢĪĮĶĹĻĽŁŃŅŇŐŒŔŘŚŞŠŢŤŪŮŰŲŸŹŻŽȘȚ"
            + "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩΆΈΉΊΌΎΏАБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯЁЂЄІЇЈЉЊЋЎЏҐ";

    private static final String LOWER = UPPER.chars()
            .map(Character::toLowerCase)
            .mapToObj(Character::toString)
            .collect(Collectors.joining());

    /** What a character is charged where an engine has a function for the table. Most take a quick way through it. */
    private static final int COMPARISONS = 32;

    private static final char[] TO_UPPER = table(LOWER, UPPER);
    private static final char[] TO_LOWER = table(UPPER, LOWER);

    private Cases() {}

    /** The name of the function that each engine has for the table. */
    public static String function(boolean up) {
        return up ? "\"$upper\"" : "\"$lower\"";
    }

    /** The table in standard SQL, which goes through all of it for each character. */
    public static String translation(String text, boolean up) {
        return "TRANSLATE(" + text + ", '" + (up ? LOWER : UPPER) + "', '" + (up ? UPPER : LOWER) + "')";
    }

    /** The letters of the table, in both cases. */
    public static String letters() {
        return UPPER + LOWER;
    }

    public static @Nullable String upper(@Nullable String text) {
        return text == null ? null : map(text, true);
    }

    public static @Nullable String lower(@Nullable String text) {
        return text == null ? null : map(text, false);
    }

    static String sql(String text, boolean up, boolean corrected) {
        return corrected ? function(up) + "(" + text + ")" : translation(text, up);
    }

    static Bound.Figure comparisons(Term text, boolean corrected) {
        return sizes -> text.longest(sizes) * (corrected ? COMPARISONS : UPPER.length());
    }

    static String map(String text, boolean up) {
        char[] table = up ? TO_UPPER : TO_LOWER;
        char[] letters = text.toCharArray();
        for (int i = 0; i < letters.length; i++) {
            letters[i] = letters[i] < table.length ? table[letters[i]] : letters[i];
        }
        return new String(letters);
    }

    private static char[] table(String from, String to) {
        char[] table = new char[from.chars().max().orElseThrow() + 1];
        for (int letter = 0; letter < table.length; letter++) {
            int at = from.indexOf(letter);
            table[letter] = at < 0 ? (char) letter : to.charAt(at);
        }
        return table;
    }
}
