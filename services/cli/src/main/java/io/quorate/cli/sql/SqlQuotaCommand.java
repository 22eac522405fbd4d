package io.quorate.cli.sql;

import io.quorate.Administrator;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.ArgumentConverters;
import io.quorate.cli.io.JsonObject;
import io.quorate.sql.SqlAdministrator;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "quota",
        description = "Print or set how many bytes the rows may take. It needs admin/.",
        footer = "%nExample:%n  quorate sql quota 512MiB")
final class SqlQuotaCommand implements CommandAction {
    @Parameters(
            arity = "0..1",
            paramLabel = "SIZE",
            converter = ArgumentConverters.ByteSize.class,
            description = "The new quota. At first: 1GiB.")
    @Nullable
    Long quota;

    @Option(
            names = "--rows-in-heap",
            arity = "1",
            paramLabel = "true|false",
            description =
                    "False if every replica keeps its rows in PostgreSQL or in H2's files, so that only the quota limits"
                            + " them, and not the memory budget. At first: true.")
    @Nullable
    Boolean rowsInHeap;

    @Override
    public void run(Invocation invocation) throws IOException {
        try (Administrator administrator = invocation.administerStore()) {
            SqlAdministrator database = new SqlAdministrator(administrator);
            if (rowsInHeap != null) {
                database.setRowsInHeap(rowsInHeap);
            }
            if (quota != null) {
                database.setQuota(quota);
            }
            SqlAdministrator.Usage usage = database.usage();
            invocation.result(
                    JsonObject.ok().with("quotaBytes", usage.quotaBytes()).with("storedBytes", usage.storedBytes()),
                    "quota\t" + usage.quotaBytes() + "\nstored\t" + usage.storedBytes());
        }
    }
}
