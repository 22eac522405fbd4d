package io.quorate.sql.schema;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.TokenCursor;
import io.quorate.sql.syntax.ViewQuery;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Parses a definition, which is a CREATE, ALTER, DROP, TRUNCATE or COMMENT statement, into an action on a
 * {@link SchemaDraft}. Parsing needs no schema. Names are resolved only when the action is applied.
 */
public final class DefinitionParser {
    private final TokenCursor in;

    private DefinitionParser(TokenCursor in) {
        this.in = in;
    }

    public static boolean atDefinition(TokenCursor in) {
        return Stream.of("CREATE", "ALTER", "DROP", "TRUNCATE", "COMMENT").anyMatch(in::at);
    }

    public static Consumer<SchemaDraft> parse(TokenCursor in) {
        DefinitionParser parser = new DefinitionParser(in);
        Consumer<SchemaDraft> change = switch (in.expectAny("CREATE", "ALTER", "DROP", "TRUNCATE", "COMMENT")) {
            case "CREATE" -> parser.create();
            case "ALTER" -> parser.alter();
            case "DROP" -> parser.drop();
            case "TRUNCATE" -> parser.truncate();
            default -> parser.comment();
        };
        in.expectEnd();
        return change;
    }

    static boolean cascades(TokenCursor in) {
        return "CASCADE".equals(in.acceptAny("CASCADE", "RESTRICT"));
    }

    private Consumer<SchemaDraft> create() {
        boolean replaces = in.accept("OR", "REPLACE");
        if (in.accept("VIEW")) {
            return createView(replaces);
        }
        if (replaces) {
            throw in.refusedAfter("CREATE OR REPLACE");
        }
        if (in.accept("TABLE")) {
            return createTable();
        }
        if (in.accept("SEQUENCE")) {
            return createSequence();
        }
        boolean unique = in.accept("UNIQUE");
        if (in.accept("INDEX")) {
            return createIndex(unique);
        }
        throw in.refusedAfter("CREATE");
    }

    private Consumer<SchemaDraft> createTable() {
        boolean optional = in.accept("IF", "NOT", "EXISTS");
        String name = in.objectName();
        TableElementParser elements = new TableElementParser(in);
        if (!in.at("AS")) {
            elements.readAll();
        }
        if (in.at("AS")) {
            throw SqlError.refused("CREATE TABLE .. AS", "create the table, then INSERT .. SELECT");
        }
        return draft -> {
            if (!optional || !draft.exists(name)) {
                draft.requireNew(name);
                draft.put(new TableDefinition(name, List.of(), List.of(), null));
                elements.addTo(draft, name);
            }
        };
    }

    private Consumer<SchemaDraft> createView(boolean replaces) {
        boolean optional = in.accept("IF", "NOT", "EXISTS");
        String name = in.objectName();
        List<String> listed = in.at("(") ? in.names() : List.of();
        in.expect("AS");
        ViewQuery query = ViewQuery.read(in);
        return draft -> {
            if (optional && draft.exists(name)) {
                return;
            }
            if (replaces) {
                draft.views.remove(name);
            }
            draft.requireNew(name);
            draft.views.put(
                    name,
                    draft.isRestoring()
                            ? new ViewDefinition(name, listed, query, null)
                            : view(draft, name, listed, query));
        };
    }

    private static ViewDefinition view(SchemaDraft draft, String name, List<String> listed, ViewQuery query) {
        List<String> given = new TableNameScope(draft.before()).columns(query.query());
        if (!listed.isEmpty() && listed.size() != given.size()) {
            throw new SqlError("21S02", "The view " + name + " and its query differ in their number of columns.");
        }
        return new ViewDefinition(
                name, listed.isEmpty() ? given : listed, query.starred() ? query.fixedTo(given) : query, null);
    }

    private Consumer<SchemaDraft> createSequence() {
        boolean optional = in.accept("IF", "NOT", "EXISTS");
        String name = in.objectName();
        DeclaredType type = in.accept("AS") ? DeclaredType.read(in) : DeclaredType.of(SqlType.BIGINT);
        if (!type.isInteger()) {
            throw SqlError.refused("A sequence of the type " + type.sql());
        }
        SequenceOptions options = SequenceOptions.read(in);
        SequenceDefinition series = options.series(type);
        return draft -> {
            if (draft.sequences.putIfAbsent(name, series) == null) {
                options.restart(series, draft, DatabaseSchema.counter(name));
            } else if (!optional) {
                throw new SqlError("42710", "A sequence " + name + " exists already.");
            }
        };
    }

    private Consumer<SchemaDraft> createIndex(boolean unique) {
        boolean optional = in.accept("IF", "NOT", "EXISTS");
        String name = in.at("ON") ? "" : in.objectName();
        in.expect("ON");
        String table = in.objectName();
        List<Boolean> descending = new ArrayList<>();
        List<String> columns = in.parenthesized(() -> {
            String column = in.name();
            if (in.at("(")) {
                throw SqlError.refused("An index on an expression", "index a generated column");
            }
            descending.add("DESC".equals(in.acceptAny("ASC", "DESC")));
            return column;
        });
        return draft -> {
            if (!optional || draft.owner(name, true).isEmpty()) {
                draft.addRule(table, new ConstraintOrIndex.Index(name, columns, List.copyOf(descending), unique));
            }
        };
    }

    private Consumer<SchemaDraft> alter() {
        String kind = in.acceptAny("TABLE", "SEQUENCE", "INDEX");
        if (kind == null) {
            throw in.refusedAfter("ALTER");
        }
        boolean optional = in.accept("IF", "EXISTS");
        String name = in.objectName();
        Consumer<SchemaDraft> change;
        if (kind.equals("TABLE")) {
            change = new AlterTableParser(in, name).action();
            if (in.at(",")) {
                throw SqlError.refused("More than one change in an ALTER TABLE");
            }
        } else if (kind.equals("SEQUENCE")) {
            SequenceOptions options = SequenceOptions.read(in);
            change = draft -> draft.sequences.computeIfPresent(
                    name, (key, old) -> options.alter(old, draft, DatabaseSchema.counter(key)));
        } else {
            in.expect("RENAME", "TO");
            String to = in.objectName();
            change = draft -> {
                TableDefinition table = draft.owner(name, true).orElseThrow();
                draft.addRule(table.name(), draft.dropRule(table, name, true).named(to));
            };
        }
        return draft -> {
            if (isPresent(draft, kind, name, optional)) {
                change.accept(draft);
            }
        };
    }

    private Consumer<SchemaDraft> drop() {
        String kind = in.acceptAny("TABLE", "VIEW", "SEQUENCE", "INDEX");
        if (kind == null) {
            throw in.refusedAfter("DROP");
        }
        boolean optionalBefore = in.accept("IF", "EXISTS");
        List<String> names = in.list(in::objectName);
        boolean optional = in.accept("IF", "EXISTS") || optionalBefore;
        boolean cascades = cascades(in);
        return draft -> {
            for (String name : names) {
                if (isPresent(draft, kind, name, optional)) {
                    drop(draft, kind, name, cascades);
                }
            }
        };
    }

    private static void drop(SchemaDraft draft, String kind, String name, boolean cascades) {
        switch (kind) {
            case "SEQUENCE" -> draft.sequences.remove(name);
            case "INDEX" -> draft.dropRule(draft.owner(name, true).orElseThrow(), name, true);
            default -> {
                draft.tables.remove(name);
                draft.views.remove(name);
                if (cascades) {
                    draft.dropViewsOn(name);
                    draft.dropDanglingForeignKeys();
                }
            }
        }
    }

    private Consumer<SchemaDraft> truncate() {
        in.accept("TABLE");
        String name = in.objectName();
        boolean restarts = !in.accept("CONTINUE", "IDENTITY") && in.accept("RESTART", "IDENTITY");
        return draft -> {
            draft.empty(name);
            for (ColumnDefinition field : draft.table(name).fields()) {
                SequenceDefinition series = field.identity();
                if (restarts && series != null) {
                    draft.restart(DatabaseSchema.counter(name, field.name()), series, series.start());
                }
            }
        };
    }

    private Consumer<SchemaDraft> comment() {
        in.expect("ON");
        String kind = in.acceptAny("TABLE", "VIEW", "COLUMN");
        if (kind == null) {
            throw in.refusedAfter("COMMENT ON");
        }
        boolean ofColumn = kind.equals("COLUMN");
        String name = ofColumn && !in.peek(3).text().equals(".") ? in.name() : in.objectName();
        String column = ofColumn && in.accept(".") ? in.name() : "";
        in.expect("IS");
        String comment = in.accept("NULL") ? null : in.string();
        return draft -> {
            ViewDefinition view = draft.views.get(name);
            if (ofColumn) {
                draft.changeField(name, column, field -> field.commented(comment));
            } else if (view != null) {
                draft.views.put(name, new ViewDefinition(name, view.columns(), view.query(), comment));
            } else {
                TableDefinition table = draft.table(name);
                draft.put(new TableDefinition(name, table.fields(), table.rules(), comment));
            }
        };
    }

    private static boolean isPresent(SchemaDraft draft, String kind, String name, boolean optional) {
        boolean present = switch (kind) {
            case "TABLE" -> draft.tables.containsKey(name);
            case "VIEW" -> draft.views.containsKey(name);
            case "SEQUENCE" -> draft.sequences.containsKey(name);
            default -> draft.owner(name, true).isPresent();
        };
        if (present || optional) {
            return present;
        }
        throw switch (kind) {
            case "TABLE" -> DatabaseSchema.noTable(name);
            case "VIEW" -> new SqlError("42S02", "There is no view " + name + ".");
            case "SEQUENCE" -> DatabaseSchema.noSequence(name);
            default -> new SqlError("42S12", "There is no index " + name + ".");
        };
    }
}
