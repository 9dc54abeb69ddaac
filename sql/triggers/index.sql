-- attach_* turns its arguments into a spec, generates a trigger function from that (_invalidation_body, _changes_body),
-- and runs a script that gives the table its _wanted_triggers. The catalog is the only record: see _attachments.
{{ template "triggers/_type_form.sql" }}
{{ template "triggers/_find_column.sql" }}
{{ template "triggers/_template_parts.sql" }}
{{ template "triggers/_template_columns.sql" }}
{{ template "triggers/_forms_of.sql" }}
{{ template "triggers/_primary_key.sql" }}
{{ template "triggers/_changes_spec.sql" }}
{{ template "triggers/_invalidation_spec.sql" }}
{{ template "triggers/_column_json.sql" }}
{{ template "triggers/_column_text.sql" }}
{{ template "triggers/_column_gone.sql" }}
{{ template "triggers/_send_records.sql" }}
{{ template "triggers/_change_record.sql" }}
{{ template "triggers/_send_rows.sql" }}
{{ template "triggers/_invalidate_templates.sql" }}
{{ template "triggers/_table_truncated.sql" }}
{{ template "triggers/_column_sql.sql" }}
{{ template "triggers/_guarded_sql.sql" }}
{{ template "triggers/_read_rows_sql.sql" }}
{{ template "triggers/_invalidation_body.sql" }}
{{ template "triggers/_changes_body.sql" }}
{{ template "triggers/_create_trigger_function.sql" }}
{{ template "triggers/_trigger_functions.sql" }}
{{ template "triggers/_attachments.sql" }}
{{ template "triggers/_table_tree.sql" }}
{{ template "triggers/_tree_members.sql" }}
{{ template "triggers/_may_have_had_rows.sql" }}
{{ template "triggers/_child_left_unseen.sql" }}
{{ template "triggers/_upkeep_table_trees.sql" }}
{{ template "triggers/_wanted_triggers.sql" }}
{{ template "triggers/_lock_attachments.sql" }}
{{ template "triggers/_drop_unused_trigger_functions.sql" }}
{{ template "triggers/_triggers_script.sql" }}
{{ template "triggers/_in_long_use.sql" }}
{{ template "triggers/_invalidate_missed_writes.sql" }}
{{ template "triggers/_upkeep_new_children.sql" }}
{{ template "triggers/_attach_script.sql" }}
{{ template "triggers/_detach_script.sql" }}
{{ template "triggers/attach_invalidate.sql" }}
{{ template "triggers/attach_notify.sql" }}
{{ template "triggers/attach_enqueue.sql" }}
{{ template "triggers/attach_stream.sql" }}
{{ template "triggers/detach.sql" }}
{{ template "triggers/attachments.sql" }}

-- An upgrade rewrites existing attachments' functions in place, so their triggers stay.
do $$ begin
  perform justpg._create_trigger_function(function_name, spec) from justpg._trigger_functions;
end $$;
