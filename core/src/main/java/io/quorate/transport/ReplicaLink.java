package io.quorate.transport;

import io.netty.buffer.ByteBuf;
import io.quorate.codec.Encodable;
import io.quorate.flowcontrol.RemoteParty;
import io.quorate.membership.Member;
import io.quorate.message.Message;
import io.quorate.message.MessageCodec;
import io.quorate.transport.connection.ConnectionListener;
import io.quorate.transport.connection.ConnectionRules;
import io.quorate.transport.connection.FrameWriter;
import io.quorate.transport.connection.FramedConnection;
import io.quorate.transport.handshake.HelloFrame;
import io.quorate.transport.socket.IoLoop;
import io.quorate.transport.tls.ConnectionRefusal;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The link to one replica: its current connection, if there is one, and the dialer that replaces a lost one. There is
 * at most one current connection, and messages from an older one are ignored. It must be used on the home loop, unless
 * a method says otherwise; any thread may call {@link #current}.
 */
final class ReplicaLink implements ConnectionListener {
    /** Receives a link's messages and changes of state, until the link is dropped. */
    interface Listener {
        void onMessage(int replica, Message message);

        void onLink(int replica, boolean up);

        default void onMalformed(int replica) {}
    }

    /** How long a connection that has reached the hello has priority over one in the other direction. */
    private static final long CROSSING_MILLIS = 1000;

    private final RemoteParty party;
    private final boolean dialsFirst;
    private final Listener listener;
    private volatile Member member;
    private @Nullable ReplicaDialer dialer;
    private boolean dropped;

    /**
     * Whether this end dialled the connection that last reached the hello. This field and the next are guarded by this
     * link's lock.
     */
    private boolean claimDialled;

    private long claimEndsMillis = Long.MIN_VALUE;
    private volatile @Nullable FramedConnection current;

    /** {@code dialsFirst} must be true at exactly one of the link's two ends. */
    ReplicaLink(Member member, RemoteParty party, boolean dialsFirst, Listener listener) {
        this.party = party;
        this.dialsFirst = dialsFirst;
        this.member = member;
        this.listener = listener;
    }

    /**
     * Returns the links for these members. An existing link is kept if its replica still has the same keys, and is
     * otherwise closed.
     *
     * @param maker makes a link for a member that has none
     */
    static Map<Integer, ReplicaLink> renewed(
            Map<Integer, ReplicaLink> old, List<Member> members, Function<Member, ReplicaLink> maker) {
        Map<Integer, ReplicaLink> links = new TreeMap<>();
        for (Member member : members) {
            ReplicaLink link = old.get(member.id());
            links.put(
                    member.id(), link != null && link.member.hasKeysOf(member) ? link.at(member) : maker.apply(member));
        }
        old.values().stream().filter(link -> !links.containsValue(link)).forEach(ReplicaLink::drop);
        return links;
    }

    /**
     * Encodes a message once, and sends it on each of these links that is up and has space. Any thread may call this.
     */
    static void broadcast(Collection<ReplicaLink> links, Message message) {
        Encodable content = MessageCodec.of(message);
        int length = content.encodedBytes();
        ByteBuf frame = null;
        for (ReplicaLink link : links) {
            FramedConnection connection = link.current();
            if (connection != null && connection.reserve(length)) {
                frame = frame == null ? FrameWriter.frame(content, length) : frame;
                connection.sendReserved(frame.retainedSlice());
            }
        }
        if (frame != null) {
            frame.release();
        }
    }

    Member member() {
        return member;
    }

    RemoteParty party() {
        return party;
    }

    @Override
    public boolean isConnected() {
        return current != null;
    }

    @Nullable
    FramedConnection current() {
        return current;
    }

    /** From now on, dials whenever there is no connection. */
    void dial(
            EventLoopsAndPools resources,
            HelloFrame.Purpose purpose,
            ConnectionRules rules,
            Consumer<ConnectFailure> onConnectFailure) {
        dialer = new ReplicaDialer(resources, member, purpose, rules, party, this, onConnectFailure);
        if (dialsFirst) {
            dialer.dial();
        } else {
            dialer.defer();
        }
    }

    void redialNow() {
        if (dialer != null) {
            dialer.redialNow();
        }
    }

    /**
     * Records the replica's new address. A working connection is kept, so the replica stays reachable until it actually
     * moves.
     */
    private ReplicaLink at(Member moved) {
        member = moved;
        if (dialer != null) {
            dialer.retarget(moved);
        }
        return this;
    }

    private void drop() {
        dropped = true;
        if (dialer != null) {
            dialer.stop();
        }
        close(current);
        current = null;
    }

    private static void close(@Nullable FramedConnection connection) {
        if (connection != null) {
            var unused = connection.close();
        }
    }

    @Override
    public void onOpen(FramedConnection connection) {
        if (dropped) {
            close(connection);
            return;
        }
        // A peer dials again only when it has given the old connection up, which this end may not have noticed.
        FramedConnection old = current;
        if (old != null) {
            current = null;
            listener.onLink(member.id(), false);
            close(old);
        }
        current = connection;
        listener.onLink(member.id(), true);
    }

    /**
     * When both ends dial at once, the end that dials first lets only one of the two connections through. Otherwise the
     * second would replace the first, and the link would seem to break just after it came up.
     */
    @Override
    public synchronized void claim(boolean dialled) throws ConnectionRefusal {
        long nowMillis = IoLoop.nowMillis();
        if ((dialled && isConnected()) || (dialsFirst && dialled != claimDialled && nowMillis < claimEndsMillis)) {
            throw ConnectionRefusal.routine("both ends have dialled at once");
        }
        claimDialled = dialled;
        claimEndsMillis = nowMillis + CROSSING_MILLIS;
    }

    private synchronized void endClaim() {
        claimEndsMillis = Long.MIN_VALUE;
    }

    @Override
    public void onMessage(FramedConnection connection, Message message) {
        if (connection == current) {
            listener.onMessage(member.id(), message);
        }
    }

    @Override
    public void onClosed(FramedConnection connection) {
        if (connection == current) {
            current = null;
            listener.onLink(member.id(), false);
            endClaim();
            if (dialer != null) {
                dialer.onEndpointClosed();
            }
        }
    }

    @Override
    public void onMalformed() {
        listener.onMalformed(member().id());
    }
}
