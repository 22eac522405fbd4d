package io.quorate.sql.h2.translate;

import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.h2.translate.ConversionGuards.Guard;
import io.quorate.sql.h2.translate.ConversionGuards.ShapedTerm;
import io.quorate.sql.h2.translate.ValueShape.Kind;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.schema.TableNameScope;
import io.quorate.sql.syntax.Expression;
import java.util.List;

/**
 * Keeps the decimal divisions of a statement cheap, or else charges for them.
 *
 * <p>H2 takes the scale of a quotient or an average from the declared types of its operands. A parameter, a NULL or a
 * text declares none, and H2 then computes 50,000 decimal places, which takes as long as reading 150,000 rows. A
 * parameter or a NULL is therefore given a declared type, which changes no digit of its value. A text cannot be given
 * one, so every division in its statement is charged at the full cost.
 */
public final class DecimalDivisions {
    /** The digits that {@link Guard#DECIMAL} declares on each side of the point. */
    static final int DECLARED_DIGITS = 100;

    private static final long LONGEST_STEPS = 150_000;

    private final ConversionGuards guards;
    private final boolean declares;
    private int divisions;
    private boolean undeclared;

    /**
     * @param declares whether it may add declared types; false for SQL that must keep the meaning it had in release
     *     1.0.0
     */
    DecimalDivisions(ConversionGuards guards, boolean declares) {
        this.guards = guards;
        this.declares = declares;
    }

    /** What the divisions in a table's defaults, generated columns and checks cost for each row that is written. */
    public static long stepsPerRow(TableDefinition table) {
        StatementShapes shapes = new StatementShapes(List.of(), StatementSemantics.FIRST_RELEASE);
        table.formulas()
                .forEach(
                        formula -> shapes.formula(formula, table, Kind.NONE, new TableNameScope(DatabaseSchema.EMPTY)));
        return shapes.guards.quotients.steps();
    }

    /** The steps that one evaluation of the divisions costs, beyond those that follow from their operands' shapes. */
    long steps() {
        return undeclared ? divisions * LONGEST_STEPS : 0;
    }

    void countDivision() {
        divisions++;
    }

    /**
     * Notes that H2 will convert this value to a decimal, declares a type for it if it needs and can take one, and
     * returns it with its new shape.
     */
    ShapedTerm asDecimal(ShapedTerm term) {
        if (!term.shape().parameters().isEmpty() || (term.shape().declared() && term.kind() != Kind.TEXT)) {
            return term;
        }
        boolean parameter = term.sites().size() == 1 && term.sites().get(0) instanceof Expression.Parameter;
        boolean number = parameter && term.kind().isNumber() && term.shape().size() <= DECLARED_DIGITS;
        if (!declares || term.implied() || !(number || term.kind() == Kind.NONE)) {
            undeclared = true;
            return term;
        }
        guards.add(term, Guard.DECIMAL);
        return new ShapedTerm(ValueShape.of(Kind.DECIMAL, 2 * DECLARED_DIGITS), term.sites(), false);
    }

    /** Notes values that H2 converts to a common type. A text among decimals gives that type the greatest precision. */
    void unified(List<ShapedTerm> terms, ValueShape common) {
        undeclared |= common.kind() == Kind.DECIMAL && terms.stream().anyMatch(term -> term.kind() == Kind.TEXT);
    }
}
