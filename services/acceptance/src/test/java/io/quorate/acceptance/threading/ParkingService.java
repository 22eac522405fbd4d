package io.quorate.acceptance.threading;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.Step;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** A user's own service, for the plain client: named places that one session holds at a time, while others are parked. */
final class ParkingService implements Service {
    private record Visitor(long session, long ticket) {}

    /** The first in each queue holds the place. */
    private final Map<String, List<Visitor>> queues = new TreeMap<>();

    static byte[] enter(String place) {
        return ("+" + place).getBytes(UTF_8);
    }

    static byte[] leave(String place) {
        return ("-" + place).getBytes(UTF_8);
    }

    /** A command that changes nothing, and takes 20 ms. */
    static byte[] slowCommand() {
        return new byte[0];
    }

    @Override
    public byte[] execute(Command command) {
        if (command.payload().length == 0) {
            LockSupport.parkNanos(20_000_000);
            return new byte[0];
        }
        String text = new String(command.payload(), UTF_8);
        List<Visitor> queue = queues.computeIfAbsent(text.substring(1), place -> new ArrayList<>());
        if (text.startsWith("+")) {
            queue.add(new Visitor(command.session(), queue.isEmpty() ? 0 : command.park()));
        } else {
            remove(queue, visitor -> visitor.session() == command.session(), command);
        }
        return new byte[0];
    }

    @Override
    public void onAbandoned(long ticket, Step step) {
        queues.values().forEach(queue -> remove(queue, visitor -> visitor.ticket() == ticket, step));
    }

    @Override
    public void onSessionEnd(long session, Step step) {
        queues.values().forEach(queue -> remove(queue, visitor -> visitor.session() == session, step));
    }

    private static void remove(List<Visitor> queue, Predicate<Visitor> leaving, Step step) {
        boolean freed = !queue.isEmpty() && leaving.test(queue.get(0));
        queue.removeIf(leaving);
        while (freed && !queue.isEmpty() && !step.reply(queue.get(0).ticket(), new byte[0])) {
            queue.remove(0);
        }
    }

    @Override
    public long memoryUsed() {
        return queues.values().stream().mapToLong(List::size).sum();
    }

    @Override
    public byte[] query(Query query) {
        return new byte[0];
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        DataOutputStream data = new DataOutputStream(out);
        for (Map.Entry<String, List<Visitor>> queue : queues.entrySet()) {
            for (Visitor visitor : queue.getValue()) {
                data.writeBoolean(true);
                data.writeUTF(queue.getKey());
                data.writeLong(visitor.session());
                data.writeLong(visitor.ticket());
            }
        }
        data.writeBoolean(false);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        DataInputStream data = new DataInputStream(in);
        queues.clear();
        while (data.readBoolean()) {
            queues.computeIfAbsent(data.readUTF(), place -> new ArrayList<>())
                    .add(new Visitor(data.readLong(), data.readLong()));
        }
    }
}
