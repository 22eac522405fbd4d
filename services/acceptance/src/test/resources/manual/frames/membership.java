public class Examples extends SnippetFixtures {
    public void aNewcomerStartsWithoutFilesOrFromADirectory() throws InterruptedException {
        Administrator administrator = cluster(Counter::new).administrator();
        Service service = new Counter();
        Path empty = path("empty");
        Path model = path("cluster/admin/replica");
        Path directory = path("cluster/replica-4");
        //@ line administrator.addReplica

        Replica newcomer =
        //@ line .dataDirectory(empty)
        closing(newcomer);
        await("the newcomer votes", () -> newcomer.status().state() == ReplicaStatus.State.VOTING);
        newcomer.close();

        //@ line .writeTo(directory)
        assertThat(closing(Replica.start(directory, new Counter())).status().id()).isEqualTo(4);
    }
}
