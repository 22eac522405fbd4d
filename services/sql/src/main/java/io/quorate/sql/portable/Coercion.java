package io.quorate.sql.portable;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.syntax.DataType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Converts terms that meet in one expression to a common type, or refuses the mixture. Every conversion is written out,
 * because the engines' implicit conversions differ.
 */
final class Coercion {
    /** PostgreSQL fails where a decimal is too large or too small for a double. */
    private static final int MAX_DOUBLE_DIGITS = 300;

    /** A REAL gives back any decimal of so many digits, if they are within so many places of the point. */
    private static final int REAL_DIGITS = 6;

    private static final int REAL_PLACES = 30;

    /**
     * Pieces of SQL that reveal a subquery, an aggregate or work on text. Such work is charged once, but a zone
     * conversion would repeat it for each change of the zone's offset.
     */
    private static final List<String> COSTLY = List.of("SELECT ", "@", "POSITION(", Type.TEXT_NAME);

    private final Compilation compilation;

    Coercion(Compilation compilation) {
        this.compilation = compilation;
    }

    /**
     * Converts the terms to one family of types. If all are NULL, that is text.
     *
     * @param what names the construct in an error message
     */
    List<Term> alike(String what, List<Term> terms) {
        Type model = null;
        for (Term term : terms) {
            if (!term.isLoose()) {
                model = model == null ? term.type() : leading(what, model, term.type());
            }
        }
        Type chosen = model == null ? Type.text(0) : zoneOfColumns(model, terms);
        return terms.stream().map(term -> like(chosen, term, what)).toList();
    }

    /** Converts the terms to the one type that holds all their values. */
    List<Term> unified(String what, List<Term> terms) {
        if (terms.stream().allMatch(term -> term.type().family() == Type.Family.NULL)) {
            return terms;
        }
        List<Term> alike = alike(what, terms);
        Type common = alike.stream().map(Term::type).reduce(Type.NULL, Type::or);
        return alike.stream().map(term -> term.widened(common)).toList();
    }

    /** Prepares terms for comparison with each other. If one is a CHAR, trailing spaces are ignored in all. */
    List<Term> compared(String what, List<Term> terms) {
        return alike(
                what,
                ignoresTrailingSpaces(terms)
                        ? terms.stream().map(Coercion::asChar).toList()
                        : terms);
    }

    /**
     * Prepares the list of an IN whose value may be a REAL. Widened to a DOUBLE, a REAL 0.1 would not equal the
     * constant 0.1, so the constants become REALs instead. As in PostgreSQL, decimals do so only if the list has
     * several constants, and no DOUBLE among them.
     */
    List<Term> candidates(Term value, List<Term> list) {
        if (!compilation.isCorrected() || value.type().name() != SqlType.REAL || list.size() < 2) {
            return list;
        }
        if (list.stream()
                .anyMatch(
                        term -> term.type().name() == SqlType.NUMERIC && term.constant() == null && !term.isColumn())) {
            throw Refusal.of("Seeking a REAL among computed decimals", "give literals or parameters");
        }
        List<Term> constants =
                list.stream().filter(term -> term.constant() != null).toList();
        boolean narrows = constants.size() > 1
                && constants.stream().noneMatch(term -> term.type().name() == SqlType.DOUBLE);
        return list.stream()
                .map(term -> term.constant() != null
                                && (term.isLoose() || (narrows && term.type().family() == Type.Family.EXACT))
                        ? asRealConstant(value.type(), term.constant())
                        : term)
                .toList();
    }

    private Term asRealConstant(Type real, Constant constant) {
        if (constant.parameter >= 0) {
            compilation.expect(constant.parameter, real);
        }
        return compilation.converted(real, constant.value());
    }

    boolean ignoresTrailingSpaces(List<Term> terms) {
        return compilation.isCorrected()
                && terms.stream().anyMatch(term -> term.type().ignoresTrailingSpaces());
    }

    /**
     * Converts a text to a CHAR, which drops its trailing spaces. Any other term is unchanged, and so is a literal,
     * which takes its type from the other terms.
     */
    static Term asChar(Term term) {
        return term.isLoose()
                        || term.type().family() != Type.Family.TEXT
                        || term.type().name() == SqlType.CHAR
                ? term
                : Texts.trimmed(term, SqlType.CHAR);
    }

    /**
     * Converts terms of which one becomes the result, as in CASE, to the result's type. As in PostgreSQL, a CHAR among
     * other texts keeps its padding if the leading term is a CHAR. If the leading term is a literal, the first term
     * that is not one takes its role.
     */
    List<Term> alternatives(String what, List<Term> terms, Term leading) {
        List<Term> unified = unified(
                what,
                choosesReal(terms)
                        ? terms.stream().map(term -> asReal(term, what)).toList()
                        : terms);
        Type common = unified.get(0).type();
        if (compilation.isCorrected() && common.name() == SqlType.CHAR && leading.isLoose() && leading.isColumn()) {
            // A subquery's column of NULL has become a plain text, and leads as one.
            return unified.stream()
                    .map(term -> term.widened(Type.text(common.size())))
                    .toList();
        }
        List<Term> typed = Stream.concat(Stream.of(leading), terms.stream())
                .filter(term -> !term.isLoose())
                .limit(1)
                .toList();
        if (common.name() == SqlType.CHAR || !ignoresTrailingSpaces(typed)) {
            return unified;
        }
        int size = terms.stream().mapToInt(term -> term.type().size()).max().orElseThrow();
        Type padded = new Type(common.name(), size, 0, false, true);
        return terms.stream().map(term -> as(padded, term, what)).toList();
    }

    /**
     * Whether a REAL is mixed with decimals, so that the result is a REAL. Plain H2 and PostgreSQL both return it with
     * its own digits, which widening would lengthen.
     */
    private boolean choosesReal(List<Term> terms) {
        Set<SqlType> names = terms.stream().map(term -> term.type().name()).collect(Collectors.toSet());
        return compilation.isCorrected()
                && names.contains(SqlType.REAL)
                && !names.contains(SqlType.DOUBLE)
                && (names.contains(SqlType.NUMERIC) || names.contains(SqlType.BIGINT));
    }

    private Term asReal(Term term, String what) {
        if (term.type().family() != Type.Family.EXACT) {
            return term;
        }
        Object value = term.constant() == null ? null : term.constant().value();
        if (term.constant() == null || (value != null && !fitsReal(Conversions.decimal(value)))) {
            throw Refusal.of(
                    what + " of a REAL and a decimal that is not a short literal",
                    "cast one of them to DOUBLE PRECISION");
        }
        return compilation.converted(Type.of(DataType.of(SqlType.REAL)), value);
    }

    private static boolean fitsReal(BigDecimal number) {
        BigDecimal digits = number.stripTrailingZeros();
        return digits.precision() <= REAL_DIGITS && Math.abs(digits.scale()) <= REAL_PLACES;
    }

    /** Converts a term to a type that was already chosen to hold it. */
    Term as(Type type, Term term, String what) {
        if (type.name() == SqlType.REAL && term.type().family() == Type.Family.EXACT) {
            return asReal(term, what);
        }
        if (type.padded() && term.type().ignoresTrailingSpaces()) {
            return (term.type().padded() ? term : Texts.padded(compilation, term)).widened(type);
        }
        return like(type, type.name() == SqlType.CHAR ? asChar(term) : term, what)
                .widened(type);
    }

    /**
     * Converts a term to the family of the model type, or refuses it if the dialect has no such implicit conversion.
     */
    Term like(Type model, Term term, String what) {
        Constant constant = term.constant();
        Type.Family from = term.type().family();
        Type.Family to = model.family();
        if (constant != null && constant.parameter >= 0) {
            compilation.expect(constant.parameter, model);
        }
        if (from == Type.Family.NULL) {
            return compilation.constants.typed(model, null);
        }
        if (term.type().padded() && to == from) {
            return Texts.of(term);
        }
        if (from == Type.Family.TEXT && to == from && model.name() != SqlType.CHAR) {
            return term;
        }
        if (constant != null && constant.loose && constant.value() instanceof String text) {
            return parsed(model, text);
        }
        if (to == Type.Family.TIMESTAMP
                && (from == to || widens(from, to))
                && model.isZoned() != term.type().isZoned()
                && compilation.isOutsideUtc()) {
            return rezoned(term, model.name());
        }
        if (from == to) {
            return term;
        }
        if (!widens(from, to)) {
            throw Refusal.mismatch(
                    what, model.name().sqlName(), term.type().name().sqlName());
        }
        Type wide = to == Type.Family.FLOAT ? Type.DOUBLE : model;
        if (constant != null) {
            return compilation.constants.typed(wide, Conversions.to(wide.declared(), constant.value()));
        }
        if (term.type().size() > MAX_DOUBLE_DIGITS) {
            throw Refusal.of("Mixing floating-point numbers with decimals of over " + MAX_DOUBLE_DIGITS + " digits");
        }
        return Term.cast(term.sql(), wide);
    }

    /** Converts a timestamp with a zone to local time in the connection's zone. Any other term is unchanged. */
    Term local(Term term) {
        return term.type().isZoned() && compilation.isOutsideUtc() ? rezoned(term, SqlType.TIMESTAMP) : term;
    }

    /** Converts a term from local time in the connection's zone to UTC, or back. */
    private Term rezoned(Term term, SqlType name) {
        Type type = new Type(name, 0, Type.MAX_SECOND_DIGITS);
        if (term.constant() != null) {
            return compilation.converted(type, term.constant().value());
        }
        compilation.context.spend(ZoneOffsets.STEPS);
        ZoneOffsets offsets = ZoneOffsets.of(compilation.zone(), type.isZoned());
        if (!offsets.isFixed() && COSTLY.stream().anyMatch(term.sql()::contains)) {
            throw Refusal.of(
                    "In a zone whose offset changes, converting the result of a subquery, an aggregate or a test of text"
                            + " between TIMESTAMP WITH TIME ZONE and a type without a zone",
                    "convert the column inside it");
        }
        return Term.cast(offsets.moved(term.widened(type).sql()), type);
    }

    /**
     * Decides whether timestamps that meet are compared with a zone. They are if a column among them has one or, if all
     * are constants, if any has one.
     */
    private Type zoneOfColumns(Type model, List<Term> terms) {
        if (model.family() != Type.Family.TIMESTAMP || !compilation.isOutsideUtc()) {
            return model;
        }
        List<Term> columns = terms.stream()
                .filter(term -> term.constant() == null && !term.isLoose())
                .toList();
        boolean zoned = (columns.isEmpty() ? terms : columns)
                .stream().anyMatch(term -> term.type().isZoned());
        return new Type(zoned ? SqlType.TIMESTAMP_WITH_TIME_ZONE : SqlType.TIMESTAMP, 0, model.scale());
    }

    private Term parsed(Type model, String text) {
        Constants constants = compilation.constants;
        return switch (model.family()) {
            case TEXT, NULL ->
                constants.typed(
                        Type.text(text.length()), model.name() == SqlType.CHAR ? Conversions.unpadded(text) : text);
            case EXACT -> compilation.number(text.trim());
            case FLOAT -> compilation.converted(compilation.isCorrected() ? model : Type.DOUBLE, text);
            default -> {
                boolean timed = model.family() == Type.Family.TIME || model.family() == Type.Family.TIMESTAMP;
                Type type = timed ? new Type(model.name(), 0, Type.MAX_SECOND_DIGITS) : model;
                yield compilation.converted(type, text);
            }
        };
    }

    private Type leading(String what, Type one, Type other) {
        if (compilation.isCorrected() && (widensReal(one, other) || widensReal(other, one))) {
            // A text takes the leading type, and must not lose digits that the whole has.
            return Type.DOUBLE;
        }
        if (one.family() == other.family() || widens(other.family(), one.family())) {
            return one;
        }
        if (!widens(one.family(), other.family())) {
            throw Refusal.mismatch(what, one.name().sqlName(), other.name().sqlName());
        }
        return other;
    }

    private static boolean widensReal(Type real, Type other) {
        return real.name() == SqlType.REAL && (other.name() == SqlType.DOUBLE || other.family() == Type.Family.EXACT);
    }

    private static boolean widens(Type.Family from, Type.Family to) {
        return (from == Type.Family.EXACT && to == Type.Family.FLOAT)
                || (from == Type.Family.DATE && to == Type.Family.TIMESTAMP);
    }
}
