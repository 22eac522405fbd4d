package io.quorate.cli;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.Step;
import io.quorate.sql.SqlService;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** The SQL service, with its direct calls left to a subclass, which may lie in them. */
abstract class SqlLiar implements Service {
    final SqlService honest;

    SqlLiar(SqlService honest) {
        this.honest = honest;
    }

    @Override
    public byte[] execute(Command command) {
        return honest.execute(command);
    }

    @Override
    public void onNewCluster(String firstClient, Step step) {
        honest.onNewCluster(firstClient, step);
    }

    @Override
    public byte[] query(Query query) {
        return honest.query(query);
    }

    @Override
    public boolean executesEarly() {
        return honest.executesEarly();
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        honest.snapshot(out);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        honest.restore(in);
    }

    @Override
    public void onDisconnect(long connection) {
        honest.onDisconnect(connection);
    }

    @Override
    public void close() {
        honest.close();
    }
}
