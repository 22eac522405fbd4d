package io.quorate.sql.portable;

import java.util.stream.Collectors;

/** Upper and lower case, by a fixed table: an engine's own follows its locale or its JDK. */
final class Cases {
    /** Latin with the accents of Western and Central Europe, Greek and Cyrillic. */
    private static final String UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÐÑÒÓÔÕÖØÙÚÛÜÝÞ"
            + "ĀĂĄĆČĎĐĒĖĘĚĞĢĪĮĶĹĻĽŁŃŅŇŐŒŔŘŚŞŠŢŤŪŮŰŲŸŹŻŽȘȚ"
            + "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩΆΈΉΊΌΎΏАБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯЁЂЄІЇЈЉЊЋЎЏҐ";

    private static final String LOWER = UPPER.chars()
            .map(Character::toLowerCase)
            .mapToObj(Character::toString)
            .collect(Collectors.joining());

    private Cases() {}

    static String sql(String text, boolean up) {
        return "TRANSLATE(" + text + ", '" + (up ? LOWER : UPPER) + "', '" + (up ? UPPER : LOWER) + "')";
    }

    /** An engine goes through the table for each character. */
    static Bound.Figure comparisons(Term text) {
        return sizes -> text.longest(sizes) * UPPER.length();
    }

    static String map(String text, boolean up) {
        char[] letters = text.toCharArray();
        for (int i = 0; i < letters.length; i++) {
            int at = (up ? LOWER : UPPER).indexOf(letters[i]);
            letters[i] = at < 0 ? letters[i] : (up ? UPPER : LOWER).charAt(at);
        }
        return new String(letters);
    }
}
