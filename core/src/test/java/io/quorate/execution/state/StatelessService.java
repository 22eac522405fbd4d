package io.quorate.execution.state;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import java.io.InputStream;
import java.io.OutputStream;

/** A service that keeps nothing, answers with no bytes, and overrides none of the optional methods. */
public class StatelessService implements Service {
    @Override
    public byte[] execute(Command command) {
        return new byte[0];
    }

    @Override
    public byte[] query(Query query) {
        return new byte[0];
    }

    @Override
    public void snapshot(OutputStream out) {}

    @Override
    public void restore(InputStream in) {}
}
