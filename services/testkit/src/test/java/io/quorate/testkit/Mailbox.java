package io.quorate.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.quorate.Command;
import io.quorate.DeniedException;
import io.quorate.DirectCall;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.ServiceException;
import io.quorate.Step;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A service that uses every optional part of the API. Its commands are words, and a query returns the list of the
 * notices that it has received.
 */
final class Mailbox implements Service {
    final List<DirectCall> held = new CopyOnWriteArrayList<>();
    final List<Long> disconnected = new CopyOnWriteArrayList<>();
    final AtomicInteger closes = new AtomicInteger();
    private final NavigableSet<Long> takers = new TreeSet<>();
    private String diary = "";
    private String keeper = "";

    static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    static String text(byte[] bytes) {
        return new String(bytes, UTF_8);
    }

    @Override
    public byte[] execute(Command command) {
        String[] words = text(command.payload()).split(" ", 2);
        switch (words[0]) {
            case "take" -> takers.add(command.park());
            case "put" -> {
                return bytes(String.valueOf(!takers.isEmpty() && command.reply(takers.pollFirst(), bytes(words[1]))));
            }
            case "deny" -> command.fail(requireNonNull(takers.pollFirst()), new DeniedException("not you"));
            case "sleep" -> command.setTimer(command.park(), command.time().plusMillis(Long.parseLong(words[1])));
            case "stumble" -> throw new ServiceException("parked as " + (command.park() == command.position()));
            case "keeper" -> {
                if (!command.byAdministrator()) {
                    throw new DeniedException("only the administrator");
                }
                keeper = words[1];
            }
            default -> {}
        }
        return bytes(String.valueOf(command.session()));
    }

    @Override
    public byte[] query(Query query) {
        return bytes(takers.size() + " waiting" + diary);
    }

    @Override
    public void onTimer(long timer, Step step) {
        step.reply(timer, bytes("awake"));
    }

    @Override
    public void onAbandoned(long ticket, Step step) {
        takers.remove(ticket);
        step.cancelTimer(ticket);
        diary += ", abandoned";
    }

    @Override
    public void onSessionEnd(long session, Step step) {
        diary += ", ended " + session;
        for (long ticket : takers) {
            diary += keeper.isEmpty() || !step.reply(ticket, new byte[0]) ? "" : ", bequeathed";
        }
    }

    @Override
    public void onDirectCall(DirectCall call) {
        if (call.payload().length == 0) {
            throw new ServiceException("empty");
        }
        held.add(call);
    }

    @Override
    public void onDisconnect(long connection) {
        disconnected.add(connection);
    }

    @Override
    public boolean mayBackUp(String caller) {
        return keeper.isEmpty() || keeper.equals(caller);
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        DataOutputStream fields = new DataOutputStream(out);
        fields.writeUTF(diary);
        fields.writeUTF(keeper);
        fields.writeInt(takers.size());
        for (long ticket : takers) {
            fields.writeLong(ticket);
        }
    }

    @Override
    public void restore(InputStream in) throws IOException {
        DataInputStream fields = new DataInputStream(in);
        diary = fields.readUTF();
        keeper = fields.readUTF();
        takers.clear();
        for (int left = fields.readInt(); left > 0; left--) {
            takers.add(fields.readLong());
        }
    }

    @Override
    public boolean executesEarly() {
        return true;
    }

    @Override
    public void close() {
        closes.incrementAndGet();
    }
}
