package io.quorate.sql.portable;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.engine.Context;
import io.quorate.sql.syntax.SqlError;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Translates the functions on text, and conversions to text. Lengths and positions count UTF-16 units, as Java does.
 */
final class Texts {
    private final Compilation compilation;

    Texts(Compilation compilation) {
        this.compilation = compilation;
    }

    /** Converts a term to text, or refuses a type that the engines write differently. */
    static Term of(Term term) {
        Type type = term.type();
        return switch (type.family()) {
            case TEXT, NULL -> type.padded() ? trimmed(term, SqlType.VARCHAR) : term;
            case DATE, UUID -> Term.cast(term.sql(), Type.text(36));
            case BOOLEAN -> truth(term);
            default -> {
                if (type.family() != Type.Family.EXACT || type.scale() > 0) {
                    throw Refusal.of(
                            "Turning a column of " + type.name().sqlName() + " into text",
                            "engines spell it differently");
                }
                yield Term.cast(term.sql(), Type.text(type.size() + 1L));
            }
        };
    }

    static Term cut(Term text, Type to, boolean corrected) {
        boolean padded = corrected && to.name() == SqlType.CHAR;
        String sql = text.type().size() <= to.size()
                ? text.sql()
                : "SUBSTRING(" + text.sql() + " FROM 1 FOR " + to.size() + ")";
        return Term.cast(
                        to.name() == SqlType.CHAR ? "TRIM(TRAILING FROM " + sql + ")" : sql,
                        new Type(
                                to.name(),
                                padded
                                        ? to.size()
                                        : Math.min(to.size(), text.type().size()),
                                0))
                .within(List.of(text));
    }

    /** The value of an argument that must be known before the statement runs. */
    static @Nullable String known(Compilation compilation, Term term, String what) {
        Constant constant = compilation.coercion.like(Type.text(0), term, what).constant();
        if (constant == null) {
            throw Refusal.of(what + " from a column or a computation", "give a literal or a parameter");
        }
        return (String) constant.value();
    }

    /** The operator {@code ||}, or CONCAT, which skips NULL and keeps the padding of a CHAR. */
    Term joined(List<Term> parts, boolean skipsNull) {
        List<Term> texts = parts.stream()
                .map(part -> skipsNull && compilation.isCorrected() ? withPadding(part) : part)
                .map(part -> part.constant() == null || part.constant().value() == null
                        ? of(part)
                        : compilation.constants.given(
                                Conversions.text(part.constant().value()), -1))
                .toList();
        Type type =
                Type.text(texts.stream().mapToLong(part -> part.type().size()).sum());
        if (texts.stream().allMatch(part -> part.constant() != null)) {
            List<String> values = texts.stream()
                    .map(part -> known(compilation, part, "||"))
                    .filter(Objects::nonNull)
                    .toList();
            if (type.size() > Type.MAX_VALUE_LENGTH) {
                throw SqlError.limit("the characters of a text", Type.MAX_VALUE_LENGTH);
            }
            compilation.context.spend(type.size() / Context.BYTES_PER_STEP);
            return compilation.constants.typed(
                    type, skipsNull || values.size() == texts.size() ? String.join("", values) : null);
        }
        return Term.cast(
                        Relation.join(
                                texts.stream().map(part -> skipsNull ? "COALESCE(" + part.sql() + ", '')" : part.sql()),
                                " || "),
                        type)
                .extending(sizes ->
                        texts.stream().mapToDouble(part -> part.longest(sizes)).sum());
    }

    Term recased(Term term, boolean up) {
        Term text = text(term);
        return text.constant() != null && text.constant().value() instanceof String value
                ? compilation.constants.given(Cases.map(value, up, compilation.isCorrected()), -1)
                : part(Cases.sql(text.sql(), up, compilation.isCorrected()), text);
    }

    /** The comparisons that changing the case of a text takes for each row. */
    static Bound.Figure recasingCost(Term text, boolean corrected) {
        return sizes -> text.longest(sizes) * Cases.comparisonsPerChar(corrected);
    }

    Term length(Term term) {
        return Term.cast("CHAR_LENGTH(" + text(term).sql() + ")", Type.INTEGER);
    }

    Term locate(Term sought, Term text) {
        return Term.cast("POSITION(" + text(sought).sql() + " IN " + text(text).sql() + ")", Type.INTEGER);
    }

    /** As in H2, a start of 0 counts as 1 and a negative length as 0. As in PostgreSQL, a negative start shortens the length. */
    Term substring(Term term, @Nullable Term start, @Nullable Term length) {
        Term text = text(term);
        return part(
                "SUBSTRING(" + text.sql() + " FROM " + (start == null ? "1" : clamped(start, 1))
                        + (length == null ? "" : " FOR " + clamped(fromFirst(start, length), 0)) + ")",
                text);
    }

    Term left(Term term, Term length) {
        return substring(term, null, kept(term, length));
    }

    Term right(Term term, Term length) {
        Term text = text(term);
        return part("RIGHT(" + text.sql() + ", " + clamped(kept(text, length), 0) + ")", text);
    }

    /** A text without its trailing spaces. */
    static Term trimmed(Term text, SqlType name) {
        return Term.cast(
                        "TRIM(TRAILING FROM " + text.sql() + ")",
                        new Type(name, text.type().size(), 0))
                .within(List.of(text));
    }

    /** A CHAR with its trailing spaces. */
    static Term padded(Compilation compilation, Term text) {
        int size = text.type().size();
        return Term.cast(
                "SUBSTRING(" + text.sql() + " || "
                        + compilation.constants.given(" ".repeat(size), -1).sql() + " FROM 1 FOR " + size + ")",
                Type.text(size));
    }

    Term trim(String side, @Nullable Term characters, Term term) {
        Term text = text(term);
        String character = characters == null ? " " : known(compilation, characters, "What TRIM takes off");
        if (character == null) {
            return compilation.constants.typed(text.type(), null);
        }
        if (character.length() != 1) {
            throw Refusal.of("TRIM of anything but one character");
        }
        return part(
                "TRIM(" + side + " "
                        + compilation.constants.given(character, -1).sql() + " FROM " + text.sql() + ")",
                text);
    }

    Term replace(Term term, Term soughtTerm, Term withTerm) {
        Term text = text(term);
        String sought = known(compilation, soughtTerm, "What REPLACE seeks");
        String with = known(compilation, withTerm, "What REPLACE puts in");
        if (sought == null || with == null) {
            return compilation.constants.typed(text.type(), null);
        }
        return sought.isEmpty()
                ? text
                : Term.cast(
                                "REPLACE(" + text.sql() + ", "
                                        + text(soughtTerm).sql() + ", "
                                        + text(withTerm).sql() + ")",
                                Type.text((long) text.type().size() * (1 + with.length() / sought.length())))
                        .extending(sizes -> text.longest(sizes) * (1 + (double) with.length() / sought.length()));
    }

    private Term withPadding(Term term) {
        if (term.type().padded()) {
            return Term.of(term.sql(), Type.text(term.type().size())).within(List.of(term));
        }
        return term.type().name() == SqlType.CHAR ? padded(compilation, term) : term;
    }

    /** The length for SUBSTRING, less the positions before the first character if the start is negative. */
    private Term fromFirst(@Nullable Term start, Term length) {
        if (start == null || !compilation.isCorrected() || isNotNegative(position(start))) {
            return length;
        }
        Term from = position(start);
        Term before = Term.cast("CASE WHEN " + from.sql() + " < 0 THEN " + from.sql() + " ELSE 1 END", from.type());
        return Numbers.apply(Numbers.apply(position(length), "+", before, true), "-", compilation.number("1"), true);
    }

    private Term position(Term term) {
        return Numbers.exact(compilation.coercion.like(Type.INTEGER, term, "A position"), "A position");
    }

    private static boolean isNotNegative(Term number) {
        return number.constant() != null
                && number.constant().value() instanceof Number known
                && known.doubleValue() >= 0;
    }

    /** The characters that LEFT or RIGHT keeps. As in PostgreSQL, a negative number says how many to leave out. */
    private Term kept(Term text, Term length) {
        if (!compilation.isCorrected()) {
            return length;
        }
        Term number = position(length);
        if (isNotNegative(number)) {
            return number;
        }
        String sql = number.sql();
        return Term.cast(
                "CASE WHEN " + sql + " < 0 THEN " + sql + " + " + length(text).sql() + " ELSE " + sql + " END",
                number.type().or(Type.INTEGER));
    }

    private String clamped(Term term, int least) {
        Term number = position(term);
        if (number.type().scale() > 0) {
            throw Refusal.of("A position or length with a fraction");
        }
        String sql = number.sql();
        int most = Type.MAX_COMPUTED_LENGTH + 1;
        return "CAST(CASE WHEN " + sql + " < " + least + " THEN " + least + " WHEN " + sql + " > " + most + " THEN "
                + most + " ELSE " + sql + " END AS INTEGER)";
    }

    private Term text(Term term) {
        return compilation.coercion.like(Type.text(0), term, "A function of text");
    }

    private static Term part(String sql, Term whole) {
        return Term.cast(sql, Type.text(whole.type().size())).within(List.of(whole));
    }

    private static Term truth(Term term) {
        return Term.cast(
                "TRIM(CASE WHEN " + term.sql() + " THEN 'TRUE ' WHEN NOT " + term.sql() + " THEN 'FALSE' END)",
                Type.text(5));
    }
}
