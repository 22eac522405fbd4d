package io.quorate.sql.portable.translate;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.portable.translate.dialect.DialectErrors;
import io.quorate.sql.portable.translate.dialect.LetterCaseMapping;
import io.quorate.sql.portable.translate.dialect.PortableConversions;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.CostBound;
import io.quorate.sql.portable.translate.plan.TranslatedQuery;
import io.quorate.sql.portable.translate.plan.TypedConstant;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import io.quorate.sql.syntax.SqlError;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Translates the functions on text, and conversions to text. Lengths and positions count UTF-16 units, as Java does.
 */
final class TextFunctionTranslator {
    private final StatementCompilation compilation;

    TextFunctionTranslator(StatementCompilation compilation) {
        this.compilation = compilation;
    }

    /** Converts a term to text, or refuses a type that the engines write differently. */
    static TypedTerm of(TypedTerm term) {
        PortableType type = term.type();
        return switch (type.family()) {
            case TEXT, NULL -> type.padded() ? trimmed(term, SqlType.VARCHAR) : term;
            case DATE, UUID -> TypedTerm.cast(term.sql(), PortableType.text(36));
            case BOOLEAN -> truth(term);
            default -> {
                if (type.family() != PortableType.Family.EXACT || type.scale() > 0) {
                    throw DialectErrors.unsupported(
                            "Turning a column of " + type.name().sqlName() + " into text",
                            "engines spell it differently");
                }
                yield TypedTerm.cast(term.sql(), PortableType.text(type.size() + 1L));
            }
        };
    }

    static TypedTerm cut(TypedTerm text, PortableType to, boolean currentRules) {
        boolean padded = currentRules && to.name() == SqlType.CHAR;
        String sql = text.type().size() <= to.size()
                ? text.sql()
                : "SUBSTRING(" + text.sql() + " FROM 1 FOR " + to.size() + ")";
        return TypedTerm.cast(
                        to.name() == SqlType.CHAR ? "TRIM(TRAILING FROM " + sql + ")" : sql,
                        new PortableType(
                                to.name(),
                                padded
                                        ? to.size()
                                        : Math.min(to.size(), text.type().size()),
                                0))
                .noLongerThan(List.of(text));
    }

    /** The value of an argument that must be known before the statement runs. */
    static @Nullable String known(StatementCompilation compilation, TypedTerm term, String what) {
        TypedConstant constant = compilation
                .coercion
                .toFamilyOf(PortableType.text(0), term, what)
                .constant();
        if (constant == null) {
            throw DialectErrors.unsupported(what + " from a column or a computation", "give a literal or a parameter");
        }
        return (String) constant.value();
    }

    /** The operator {@code ||}, or CONCAT, which skips NULL and keeps the padding of a CHAR. */
    TypedTerm joined(List<TypedTerm> parts, boolean skipsNull) {
        List<TypedTerm> texts = parts.stream()
                .map(part -> skipsNull && compilation.usesCurrentRules() ? withPadding(part) : part)
                .map(part -> part.constant() == null || part.constant().value() == null
                        ? of(part)
                        : compilation.constants.given(
                                PortableConversions.text(part.constant().value()), -1))
                .toList();
        PortableType type = PortableType.text(
                texts.stream().mapToLong(part -> part.type().size()).sum());
        if (texts.stream().allMatch(part -> part.constant() != null)) {
            List<String> values = texts.stream()
                    .map(part -> known(compilation, part, "||"))
                    .filter(Objects::nonNull)
                    .toList();
            if (type.size() > PortableType.MAX_VALUE_LENGTH) {
                throw SqlError.limit("the characters of a text", PortableType.MAX_VALUE_LENGTH);
            }
            compilation.context.spend(type.size() / StatementContext.BYTES_PER_STEP);
            return compilation.constants.typed(
                    type, skipsNull || values.size() == texts.size() ? String.join("", values) : null);
        }
        return TypedTerm.cast(
                        TranslatedQuery.join(
                                texts.stream().map(part -> skipsNull ? "COALESCE(" + part.sql() + ", '')" : part.sql()),
                                " || "),
                        type)
                .withLengthBound(sizes ->
                        texts.stream().mapToDouble(part -> part.longest(sizes)).sum());
    }

    TypedTerm recased(TypedTerm term, boolean up) {
        TypedTerm text = text(term);
        return text.constant() != null && text.constant().value() instanceof String value
                ? compilation.constants.given(LetterCaseMapping.map(value, up, compilation.usesCurrentRules()), -1)
                : part(LetterCaseMapping.sql(text.sql(), up, compilation.usesCurrentRules()), text);
    }

    /** The comparisons that changing the case of a text takes for each row. */
    static CostBound.Figure recasingCost(TypedTerm text, boolean currentRules) {
        return sizes -> text.longest(sizes) * LetterCaseMapping.comparisonsPerChar(currentRules);
    }

    TypedTerm length(TypedTerm term) {
        return TypedTerm.cast("CHAR_LENGTH(" + text(term).sql() + ")", PortableType.INTEGER);
    }

    TypedTerm locate(TypedTerm sought, TypedTerm text) {
        return TypedTerm.cast(
                "POSITION(" + text(sought).sql() + " IN " + text(text).sql() + ")", PortableType.INTEGER);
    }

    /** As in H2, a start of 0 counts as 1 and a negative length as 0. As in PostgreSQL, a negative start shortens the length. */
    TypedTerm substring(TypedTerm term, @Nullable TypedTerm start, @Nullable TypedTerm length) {
        TypedTerm text = text(term);
        return part(
                "SUBSTRING(" + text.sql() + " FROM " + (start == null ? "1" : clamped(start, 1))
                        + (length == null ? "" : " FOR " + clamped(fromFirst(start, length), 0)) + ")",
                text);
    }

    TypedTerm left(TypedTerm term, TypedTerm length) {
        return substring(term, null, kept(term, length));
    }

    TypedTerm right(TypedTerm term, TypedTerm length) {
        TypedTerm text = text(term);
        return part("RIGHT(" + text.sql() + ", " + clamped(kept(text, length), 0) + ")", text);
    }

    /** A text without its trailing spaces. */
    static TypedTerm trimmed(TypedTerm text, SqlType name) {
        return TypedTerm.cast(
                        "TRIM(TRAILING FROM " + text.sql() + ")",
                        new PortableType(name, text.type().size(), 0))
                .noLongerThan(List.of(text));
    }

    /** A CHAR with its trailing spaces. */
    static TypedTerm padded(StatementCompilation compilation, TypedTerm text) {
        int size = text.type().size();
        return TypedTerm.cast(
                "SUBSTRING(" + text.sql() + " || "
                        + compilation.constants.given(" ".repeat(size), -1).sql() + " FROM 1 FOR " + size + ")",
                PortableType.text(size));
    }

    TypedTerm trim(String side, @Nullable TypedTerm characters, TypedTerm term) {
        TypedTerm text = text(term);
        String character = characters == null ? " " : known(compilation, characters, "What TRIM takes off");
        if (character == null) {
            return compilation.constants.typed(text.type(), null);
        }
        if (character.length() != 1) {
            throw DialectErrors.unsupported("TRIM of anything but one character");
        }
        return part(
                "TRIM(" + side + " "
                        + compilation.constants.given(character, -1).sql() + " FROM " + text.sql() + ")",
                text);
    }

    TypedTerm replace(TypedTerm term, TypedTerm soughtTerm, TypedTerm withTerm) {
        TypedTerm text = text(term);
        String sought = known(compilation, soughtTerm, "What REPLACE seeks");
        String with = known(compilation, withTerm, "What REPLACE puts in");
        if (sought == null || with == null) {
            return compilation.constants.typed(text.type(), null);
        }
        return sought.isEmpty()
                ? text
                : TypedTerm.cast(
                                "REPLACE(" + text.sql() + ", "
                                        + text(soughtTerm).sql() + ", "
                                        + text(withTerm).sql() + ")",
                                PortableType.text((long) text.type().size() * (1 + with.length() / sought.length())))
                        .withLengthBound(sizes -> text.longest(sizes) * (1 + (double) with.length() / sought.length()));
    }

    private TypedTerm withPadding(TypedTerm term) {
        if (term.type().padded()) {
            return TypedTerm.of(term.sql(), PortableType.text(term.type().size()))
                    .noLongerThan(List.of(term));
        }
        return term.type().name() == SqlType.CHAR ? padded(compilation, term) : term;
    }

    /** The length for SUBSTRING, less the positions before the first character if the start is negative. */
    private TypedTerm fromFirst(@Nullable TypedTerm start, TypedTerm length) {
        if (start == null || !compilation.usesCurrentRules() || isNotNegative(position(start))) {
            return length;
        }
        TypedTerm from = position(start);
        TypedTerm before =
                TypedTerm.cast("CASE WHEN " + from.sql() + " < 0 THEN " + from.sql() + " ELSE 1 END", from.type());
        return ArithmeticTranslator.apply(
                ArithmeticTranslator.apply(position(length), "+", before, true), "-", compilation.number("1"), true);
    }

    private TypedTerm position(TypedTerm term) {
        return ArithmeticTranslator.exact(
                compilation.coercion.toFamilyOf(PortableType.INTEGER, term, "A position"), "A position");
    }

    private static boolean isNotNegative(TypedTerm number) {
        return number.constant() != null
                && number.constant().value() instanceof Number known
                && known.doubleValue() >= 0;
    }

    /** The characters that LEFT or RIGHT keeps. As in PostgreSQL, a negative number says how many to leave out. */
    private TypedTerm kept(TypedTerm text, TypedTerm length) {
        if (!compilation.usesCurrentRules()) {
            return length;
        }
        TypedTerm number = position(length);
        if (isNotNegative(number)) {
            return number;
        }
        String sql = number.sql();
        return TypedTerm.cast(
                "CASE WHEN " + sql + " < 0 THEN " + sql + " + " + length(text).sql() + " ELSE " + sql + " END",
                number.type().commonWith(PortableType.INTEGER));
    }

    private String clamped(TypedTerm term, int least) {
        TypedTerm number = position(term);
        if (number.type().scale() > 0) {
            throw DialectErrors.unsupported("A position or length with a fraction");
        }
        String sql = number.sql();
        int most = PortableType.MAX_COMPUTED_LENGTH + 1;
        return "CAST(CASE WHEN " + sql + " < " + least + " THEN " + least + " WHEN " + sql + " > " + most + " THEN "
                + most + " ELSE " + sql + " END AS INTEGER)";
    }

    private TypedTerm text(TypedTerm term) {
        return compilation.coercion.toFamilyOf(PortableType.text(0), term, "A function of text");
    }

    private static TypedTerm part(String sql, TypedTerm whole) {
        return TypedTerm.cast(sql, PortableType.text(whole.type().size())).noLongerThan(List.of(whole));
    }

    private static TypedTerm truth(TypedTerm term) {
        return TypedTerm.cast(
                "TRIM(CASE WHEN " + term.sql() + " THEN 'TRUE ' WHEN NOT " + term.sql() + " THEN 'FALSE' END)",
                PortableType.text(5));
    }
}
