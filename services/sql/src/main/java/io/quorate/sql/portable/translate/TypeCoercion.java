package io.quorate.sql.portable.translate;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.portable.translate.dialect.DialectErrors;
import io.quorate.sql.portable.translate.dialect.PortableConversions;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.dialect.ZoneOffsetSql;
import io.quorate.sql.portable.translate.plan.ConstantPool;
import io.quorate.sql.portable.translate.plan.TypedConstant;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import io.quorate.sql.syntax.DeclaredType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Converts terms that meet in one expression to a common type, or refuses the mixture. Every conversion is written out,
 * because the engines' implicit conversions differ.
 */
final class TypeCoercion {
    /** PostgreSQL fails where a decimal is too large or too small for a double. */
    private static final int MAX_DOUBLE_DIGITS = 300;

    /** A REAL gives back any decimal of so many digits, if they are within so many places of the point. */
    private static final int REAL_DIGITS = 6;

    private static final int REAL_PLACES = 30;

    /**
     * Pieces of SQL that reveal a subquery, an aggregate or work on text. Such work is charged once, but a zone
     * conversion would repeat it for each change of the zone's offset.
     */
    private static final List<String> COSTLY = List.of("SELECT ", "@", "POSITION(", PortableType.TEXT_NAME);

    private final StatementCompilation compilation;

    TypeCoercion(StatementCompilation compilation) {
        this.compilation = compilation;
    }

    /**
     * Converts the terms to one family of types. If all are NULL, that is text.
     *
     * @param what names the construct in an error message
     */
    List<TypedTerm> inOneFamily(String what, List<TypedTerm> terms) {
        PortableType model = null;
        for (TypedTerm term : terms) {
            if (!term.isLoose()) {
                model = model == null ? term.type() : leading(what, model, term.type());
            }
        }
        PortableType chosen = model == null ? PortableType.text(0) : zoneOfColumns(model, terms);
        return terms.stream().map(term -> toFamilyOf(chosen, term, what)).toList();
    }

    /** Converts the terms to the one type that holds all their values. */
    List<TypedTerm> unified(String what, List<TypedTerm> terms) {
        if (terms.stream().allMatch(term -> term.type().family() == PortableType.Family.NULL)) {
            return terms;
        }
        List<TypedTerm> alike = inOneFamily(what, terms);
        PortableType common = alike.stream().map(TypedTerm::type).reduce(PortableType.NULL, PortableType::commonWith);
        return alike.stream().map(term -> term.widened(common)).toList();
    }

    /** Prepares terms for comparison with each other. If one is a CHAR, trailing spaces are ignored in all. */
    List<TypedTerm> compared(String what, List<TypedTerm> terms) {
        return inOneFamily(
                what,
                ignoresTrailingSpaces(terms)
                        ? terms.stream().map(TypeCoercion::asChar).toList()
                        : terms);
    }

    /**
     * Prepares the list of an IN whose value may be a REAL. Widened to a DOUBLE, a REAL 0.1 would not equal the
     * constant 0.1, so the constants become REALs instead. As in PostgreSQL, decimals do so only if the list has
     * several constants, and no DOUBLE among them.
     */
    List<TypedTerm> candidates(TypedTerm value, List<TypedTerm> list) {
        if (!compilation.usesCurrentRules() || value.type().name() != SqlType.REAL || list.size() < 2) {
            return list;
        }
        if (list.stream()
                .anyMatch(
                        term -> term.type().name() == SqlType.NUMERIC && term.constant() == null && !term.isColumn())) {
            throw DialectErrors.unsupported("Seeking a REAL among computed decimals", "give literals or parameters");
        }
        List<TypedTerm> constants =
                list.stream().filter(term -> term.constant() != null).toList();
        boolean narrows = constants.size() > 1
                && constants.stream().noneMatch(term -> term.type().name() == SqlType.DOUBLE);
        return list.stream()
                .map(term -> term.constant() != null
                                && (term.isLoose() || (narrows && term.type().family() == PortableType.Family.EXACT))
                        ? asRealConstant(value.type(), term.constant())
                        : term)
                .toList();
    }

    private TypedTerm asRealConstant(PortableType real, TypedConstant constant) {
        if (constant.parameter >= 0) {
            compilation.expect(constant.parameter, real);
        }
        return compilation.converted(real, constant.value());
    }

    boolean ignoresTrailingSpaces(List<TypedTerm> terms) {
        return compilation.usesCurrentRules()
                && terms.stream().anyMatch(term -> term.type().ignoresTrailingSpaces());
    }

    /**
     * Converts a text to a CHAR, which drops its trailing spaces. Any other term is unchanged, and so is a literal,
     * which takes its type from the other terms.
     */
    static TypedTerm asChar(TypedTerm term) {
        return term.isLoose()
                        || term.type().family() != PortableType.Family.TEXT
                        || term.type().name() == SqlType.CHAR
                ? term
                : TextFunctionTranslator.trimmed(term, SqlType.CHAR);
    }

    /**
     * Converts terms of which one becomes the result, as in CASE, to the result's type. As in PostgreSQL, a CHAR among
     * other texts keeps its padding if the leading term is a CHAR. If the leading term is a literal, the first term
     * that is not one takes its role.
     */
    List<TypedTerm> alternatives(String what, List<TypedTerm> terms, TypedTerm leading) {
        List<TypedTerm> unified = unified(
                what,
                choosesReal(terms)
                        ? terms.stream().map(term -> asReal(term, what)).toList()
                        : terms);
        PortableType common = unified.get(0).type();
        if (compilation.usesCurrentRules()
                && common.name() == SqlType.CHAR
                && leading.isLoose()
                && leading.isColumn()) {
            // A subquery's column of NULL has become a plain text, and leads as one.
            return unified.stream()
                    .map(term -> term.widened(PortableType.text(common.size())))
                    .toList();
        }
        List<TypedTerm> typed = Stream.concat(Stream.of(leading), terms.stream())
                .filter(term -> !term.isLoose())
                .limit(1)
                .toList();
        if (common.name() == SqlType.CHAR || !ignoresTrailingSpaces(typed)) {
            return unified;
        }
        int size = terms.stream().mapToInt(term -> term.type().size()).max().orElseThrow();
        PortableType padded = new PortableType(common.name(), size, 0, false, true);
        return terms.stream().map(term -> as(padded, term, what)).toList();
    }

    /**
     * Whether a REAL is mixed with decimals, so that the result is a REAL. Plain H2 and PostgreSQL both return it with
     * its own digits, which widening would lengthen.
     */
    private boolean choosesReal(List<TypedTerm> terms) {
        Set<SqlType> names = terms.stream().map(term -> term.type().name()).collect(Collectors.toSet());
        return compilation.usesCurrentRules()
                && names.contains(SqlType.REAL)
                && !names.contains(SqlType.DOUBLE)
                && (names.contains(SqlType.NUMERIC) || names.contains(SqlType.BIGINT));
    }

    private TypedTerm asReal(TypedTerm term, String what) {
        if (term.type().family() != PortableType.Family.EXACT) {
            return term;
        }
        Object value = term.constant() == null ? null : term.constant().value();
        if (term.constant() == null || (value != null && !fitsReal(PortableConversions.decimal(value)))) {
            throw DialectErrors.unsupported(
                    what + " of a REAL and a decimal that is not a short literal",
                    "cast one of them to DOUBLE PRECISION");
        }
        return compilation.converted(PortableType.of(DeclaredType.of(SqlType.REAL)), value);
    }

    private static boolean fitsReal(BigDecimal number) {
        BigDecimal digits = number.stripTrailingZeros();
        return digits.precision() <= REAL_DIGITS && Math.abs(digits.scale()) <= REAL_PLACES;
    }

    /** Converts a term to a type that was already chosen to hold it. */
    TypedTerm as(PortableType type, TypedTerm term, String what) {
        if (type.name() == SqlType.REAL && term.type().family() == PortableType.Family.EXACT) {
            return asReal(term, what);
        }
        if (type.padded() && term.type().ignoresTrailingSpaces()) {
            return (term.type().padded() ? term : TextFunctionTranslator.padded(compilation, term)).widened(type);
        }
        return toFamilyOf(type, type.name() == SqlType.CHAR ? asChar(term) : term, what)
                .widened(type);
    }

    /**
     * Converts a term to the family of the model type, or refuses it if the dialect has no such implicit conversion.
     */
    TypedTerm toFamilyOf(PortableType model, TypedTerm term, String what) {
        TypedConstant constant = term.constant();
        PortableType.Family from = term.type().family();
        PortableType.Family to = model.family();
        if (constant != null && constant.parameter >= 0) {
            compilation.expect(constant.parameter, model);
        }
        if (from == PortableType.Family.NULL) {
            return compilation.constants.typed(model, null);
        }
        if (term.type().padded() && to == from) {
            return TextFunctionTranslator.of(term);
        }
        if (from == PortableType.Family.TEXT && to == from && model.name() != SqlType.CHAR) {
            return term;
        }
        if (constant != null && constant.loose && constant.value() instanceof String text) {
            return parsed(model, text);
        }
        if (to == PortableType.Family.TIMESTAMP
                && (from == to || widens(from, to))
                && model.isZoned() != term.type().isZoned()
                && compilation.isOutsideUtc()) {
            return rezoned(term, model.name());
        }
        if (from == to) {
            return term;
        }
        if (!widens(from, to)) {
            throw DialectErrors.mismatch(
                    what, model.name().sqlName(), term.type().name().sqlName());
        }
        PortableType wide = to == PortableType.Family.FLOAT ? PortableType.DOUBLE : model;
        if (constant != null) {
            return compilation.constants.typed(wide, PortableConversions.to(wide.declared(), constant.value()));
        }
        if (term.type().size() > MAX_DOUBLE_DIGITS) {
            throw DialectErrors.unsupported(
                    "Mixing floating-point numbers with decimals of over " + MAX_DOUBLE_DIGITS + " digits");
        }
        return TypedTerm.cast(term.sql(), wide);
    }

    /** Converts a timestamp with a zone to local time in the connection's zone. Any other term is unchanged. */
    TypedTerm local(TypedTerm term) {
        return term.type().isZoned() && compilation.isOutsideUtc() ? rezoned(term, SqlType.TIMESTAMP) : term;
    }

    /** Converts a term from local time in the connection's zone to UTC, or back. */
    private TypedTerm rezoned(TypedTerm term, SqlType name) {
        PortableType type = new PortableType(name, 0, PortableType.MAX_SECOND_DIGITS);
        if (term.constant() != null) {
            return compilation.converted(type, term.constant().value());
        }
        compilation.context.spend(ZoneOffsetSql.STEPS);
        ZoneOffsetSql offsets = ZoneOffsetSql.of(compilation.zone(), type.isZoned());
        if (!offsets.isFixed() && COSTLY.stream().anyMatch(term.sql()::contains)) {
            throw DialectErrors.unsupported(
                    "In a zone whose offset changes, converting the result of a subquery, an aggregate or a test of text"
                            + " between TIMESTAMP WITH TIME ZONE and a type without a zone",
                    "convert the column inside it");
        }
        return TypedTerm.cast(offsets.moved(term.widened(type).sql()), type);
    }

    /**
     * Decides whether timestamps that meet are compared with a zone. They are if a column among them has one or, if all
     * are constants, if any has one.
     */
    private PortableType zoneOfColumns(PortableType model, List<TypedTerm> terms) {
        if (model.family() != PortableType.Family.TIMESTAMP || !compilation.isOutsideUtc()) {
            return model;
        }
        List<TypedTerm> columns = terms.stream()
                .filter(term -> term.constant() == null && !term.isLoose())
                .toList();
        boolean zoned = (columns.isEmpty() ? terms : columns)
                .stream().anyMatch(term -> term.type().isZoned());
        return new PortableType(zoned ? SqlType.TIMESTAMP_WITH_TIME_ZONE : SqlType.TIMESTAMP, 0, model.scale());
    }

    private TypedTerm parsed(PortableType model, String text) {
        ConstantPool constants = compilation.constants;
        return switch (model.family()) {
            case TEXT, NULL ->
                constants.typed(
                        PortableType.text(text.length()),
                        model.name() == SqlType.CHAR ? PortableConversions.unpadded(text) : text);
            case EXACT -> compilation.number(text.trim());
            case FLOAT -> compilation.converted(compilation.usesCurrentRules() ? model : PortableType.DOUBLE, text);
            default -> {
                boolean timed =
                        model.family() == PortableType.Family.TIME || model.family() == PortableType.Family.TIMESTAMP;
                PortableType type = timed ? new PortableType(model.name(), 0, PortableType.MAX_SECOND_DIGITS) : model;
                yield compilation.converted(type, text);
            }
        };
    }

    private PortableType leading(String what, PortableType one, PortableType other) {
        if (compilation.usesCurrentRules() && (widensReal(one, other) || widensReal(other, one))) {
            // A text takes the leading type, and must not lose digits that the whole has.
            return PortableType.DOUBLE;
        }
        if (one.family() == other.family() || widens(other.family(), one.family())) {
            return one;
        }
        if (!widens(one.family(), other.family())) {
            throw DialectErrors.mismatch(
                    what, one.name().sqlName(), other.name().sqlName());
        }
        return other;
    }

    private static boolean widensReal(PortableType real, PortableType other) {
        return real.name() == SqlType.REAL
                && (other.name() == SqlType.DOUBLE || other.family() == PortableType.Family.EXACT);
    }

    private static boolean widens(PortableType.Family from, PortableType.Family to) {
        return (from == PortableType.Family.EXACT && to == PortableType.Family.FLOAT)
                || (from == PortableType.Family.DATE && to == PortableType.Family.TIMESTAMP);
    }
}
