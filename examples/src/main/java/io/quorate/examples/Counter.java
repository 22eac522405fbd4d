package io.quorate.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Replica;
import io.quorate.Service;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;

/** A durable counter on four replicas in one JVM. Takes a directory and a port, and counts one higher each run. */
public final class Counter implements Service {
    private long count;

    @Override
    public byte[] execute(Command command) {
        return Long.toString(++count).getBytes(UTF_8);
    }

    @Override
    public byte[] query(Query query) {
        return Long.toString(count).getBytes(UTF_8);
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        new DataOutputStream(out).writeLong(count);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        count = new DataInputStream(in).readLong();
    }

    public static void main(String[] args) {
        Path home = Path.of(args[0]);
        if (!home.toFile().exists()) {
            Cluster.Builder cluster = Cluster.builder();
            for (int id = 0; id < 4; id++) {
                cluster.replica(id, "127.0.0.1", Integer.parseInt(args[1]) + 10 * id);
            }
            cluster.build().writeTo(home);
        }
        try (Replica a = Replica.start(home.resolve("replica-0"), new Counter());
                Replica b = Replica.start(home.resolve("replica-1"), new Counter());
                Replica c = Replica.start(home.resolve("replica-2"), new Counter());
                Replica d = Replica.start(home.resolve("replica-3"), new Counter());
                Client client = Client.connect(home.resolve("client"))) {
            System.out.println(new String(client.invoke(new byte[0]), UTF_8));
        }
    }
}
