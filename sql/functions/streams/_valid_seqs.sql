create or replace function justpg._valid_seqs(seqs bigint[]) returns bigint[]
language sql immutable as $$
  select case when array_position(justpg._valid_array('seqs', seqs), null) is null then seqs
    else justpg._refuse('22004', 'seq must not be null', seqs) end
$$;
